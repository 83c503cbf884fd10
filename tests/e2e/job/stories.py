"""Seeded, untidy hospital records, and the ways in which they reach a warehouse."""

import random
from collections import defaultdict
from datetime import datetime, timedelta

START = datetime(2025, 3, 1)
DAYS = 14
HOUR = timedelta(hours=1)
VITALS = {
    "respiratory_rate": (8, 34),
    "heart_rate": (45, 140),
    "spo2": (84, 100),
    "systolic_bp": (92, 180),
    "diastolic_bp": (40, 90),
    "temperature": (35, 40),
}
BLOODS = {
    "creatinine": (50, 400, "umol/L"),
    "crp": (1, 200, "mg/L"),
    "ldh": (150, 700, "U/L"),
    "platelets": (90, 400, "10^9/L"),
    "wcc": (2, 20, "10^9/L"),
    "urea": (2, 20, "mmol/L"),
    "albumin": (20, 45, "g/L"),
    "haemoglobin": (80, 160, "g/L"),
    "sodium": (125, 150, "mmol/L"),
    "potassium": (3, 6, "mmol/L"),
    "ph": (7.1, 7.5, ""),
}
EVENT_TIMES = {
    "admissions": "admitted_at",
    "ward_stays": "started_at",
    "diagnoses": "recorded_at",
    "medications": "given_at",
    "interventions": "started_at",
}


def known_at(table, row):
    """When a row became known, or None if it carries no time."""
    if table == "observations":
        return max(row["observed_at"], row.get("available_at") or row["observed_at"])
    return row.get(EVENT_TIMES.get(table))


def records(seed, patients=14):
    """Every table, with late, corrected and cancelled results, all of them timed."""
    rng, tables = random.Random(seed), defaultdict(list)
    for number in range(patients):
        patient = f"p{number}"
        tables["patients"].append(
            {
                "patient_id": patient,
                "birth_date": f"{rng.randint(1930, 1990)}-06-15",
                "sex": rng.choice(["female", "male"]),
            }
        )
        admitted = START + rng.randint(0, 24 * 8) * HOUR
        for stay in range(rng.choice([1, 1, 2])):
            ended = admitted + rng.choice([3, 30, 80, 140, 200, 330]) * HOUR
            _stay(rng, tables, patient, f"{patient}-{stay}", admitted, ended)
            admitted = ended + rng.randint(10, 60) * HOUR
    # Someone is always being observed, so that no run is blocked as stale.
    tables["admissions"].append(
        {"admission_id": "always", "patient_id": "always", "admitted_at": START, "age": 50}
    )
    tables["observations"] += [
        {"patient_id": "always", "code": code, "value": value, "observed_at": START + hour * HOUR}
        for hour in range(0, DAYS * 24 + 1, 6)
        for code, value in [("heart_rate", 70), ("oxygen_device", "air")]
    ]
    return tables


def _stay(rng, tables, patient, admission, admitted, ended):
    ids = {"patient_id": patient, "admission_id": admission}

    def sometime():
        return admitted + (ended - admitted) // 100 * rng.randint(0, 99)

    def observe(code, draw, at, unit="", delay=0):
        row = {**ids, "code": code, "value": draw(), "unit": unit, "observed_at": at}
        row["available_at"] = at + rng.choice([delay] * 9 + [rng.randint(1, 70)]) * HOUR
        if at < admitted or rng.random() < 0.1:
            del row["admission_id"]
        if rng.random() < 0.5:
            row["observation_id"] = f"o{len(tables['observations'])}"
        tables["observations"].append(row)
        if rng.random() < 0.08:
            change = rng.choice([{"value": draw()}, {"status": "cancelled"}, {"value": "clotted"}])
            later = row["available_at"] + rng.randint(1, 60) * HOUR
            tables["observations"].append(row | change | {"available_at": later})

    def between(low, high):
        return lambda: round(rng.uniform(low, high), 2)

    outcome = rng.choice(["alive", "alive", "died"])
    tables["admissions"].append(
        {**ids, "admitted_at": admitted, "discharged_at": ended, "outcome": outcome}
    )
    observe("creatinine", between(50, 120), admitted - rng.randint(100, 900) * HOUR, "umol/L")
    if rng.random() < 0.7:
        observe("sars_cov_2", lambda: "positive", rng.choice([admitted, sometime()]), delay=5)
    for hour in range(0, (ended - admitted) // HOUR, 8):
        at = admitted + hour * HOUR
        for code, limits in VITALS.items():
            observe(code, between(*limits), at + timedelta(minutes=rng.choice([0, 0, 5, 20])))
        observe("alertness", lambda: rng.choice(["alert", "alert", "voice"]), at)
        if rng.random() < 0.3:
            observe("oxygen_device", lambda: rng.choice(["air", "mask", "nasal_cannula"]), at)
            observe("oxygen_flow", lambda: rng.choice([2, 5]), at)
        if hour % 24 == 0:
            for code, (low, high, unit) in BLOODS.items():
                observe(code, between(low, high), at + HOUR, unit, delay=2)
    for started, ward, level in [(admitted, "A", "ward"), (sometime() + HOUR, "B", "icu")]:
        tables["ward_stays"].append(
            {"admission_id": admission, "ward": ward, "started_at": started, "level_of_care": level}
        )
    for code in rng.sample(["I50.9", "E11", "U07.1", "J44", "R05"], 3):
        recorded = rng.choice([None, admitted + HOUR, sometime()])
        tables["diagnoses"].append({**ids, "code": code, "recorded_at": recorded})
    for drug, dose in [("dexamethasone", 6), ("noradrenaline", 1)]:
        given = {"drug": drug, "dose": dose, "unit": "mg", "route": "IV", "given_at": sometime()}
        tables["medications"].append({"admission_id": admission, **given})
    kind = rng.choice(["invasive_ventilation", "renal_replacement", "end_of_life_care"])
    tables["interventions"].append({**ids, "kind": kind, "started_at": sometime()})


def as_known(tables, time):
    """The records without any timed fact that became available after `time`."""
    known = defaultdict(list)
    for table, rows in tables.items():
        for row in rows:
            if (known_at(table, row) or time) > time:
                continue
            is_open = table == "admissions" and (row.get("discharged_at") or time) > time
            known[table].append(row | {"discharged_at": None, "outcome": None} if is_open else row)
    return known


def load_sequence(seed, loads=4):
    """(as-of time, tables) for each load: rows come late, twice or early, and are edited."""
    rng, tables = random.Random(seed), records(seed)
    times = [START + hour * HOUR for hour in sorted(rng.sample(range(72, DAYS * 24), loads))]
    sequence = [(time, defaultdict(list)) for time in times]
    for table, rows in tables.items():
        for row in rows:
            due = sum((known_at(table, row) or START) > time for time in times)
            shift = 0 if row.get("patient_id") == "always" else rng.choice([0] * 12 + [-1, 1, 2])
            for load in {due + shift, rng.choice([due + shift, due + shift + 1])}:
                if load < loads:
                    sequence[max(load, 0)][1][table].append(row)
    for _, delivery in sequence[1:]:
        _edit(rng, tables, delivery)
    return sequence


def _edit(rng, tables, delivery):
    """Changes that carry no time, and so apply backwards."""

    def pick(table, count, having="patient_id"):
        rows = [row for row in tables[table] if row.get(having) not in (None, "always")]
        return rng.sample(rows, count)

    someone = pick("patients", 1)[0]["patient_id"]
    edits = {
        "admissions": [
            {"status": "cancelled"},
            {"patient_id": someone},
            {"discharged_at": None, "outcome": None},
            {"admitted_at": "soon"},
            {},
        ],
        "patients": [{"birth_date": "2015-01-01"}, {"birth_date": "1941-01-01"}],
        "diagnoses": [{"status": "cancelled"}],
    }
    for table, changes in edits.items():
        for row, change in zip(pick(table, len(changes)), changes, strict=True):
            delivery[table].append(row | change)
    for table in ("ward_stays", "medications"):
        delivery[table].append(pick(table, 1, "admission_id")[0] | {"status": "cancelled"})
    for row in pick("observations", 24, "observation_id"):
        change = rng.choice(
            [
                {"patient_id": someone, "admission_id": None},
                {"status": "cancelled", "available_at": None},
                {"value": 99},
                {"patient_id": None},
            ]
        )
        delivery["observations"].append(row | change)
