"""Every candidate predictor of the dynamic model, from what was known at one time."""

import re
from dataclasses import replace
from statistics import mean, median

from tests.sql.marts.reference import cohorts
from tests.sql.marts.reference.constants import (
    CARDIOVASCULAR_DRUGS,
    COMORBIDITIES,
    DAY,
    HOUR,
    LABS,
    LEVELS,
    STEROID_MG,
)
from tests.sql.marts.reference.news2 import NO_SET, NUMBERS, Chart, alertness_from, nearest
from tests.sql.marts.reference.oxygen import in_force
from tests.sql.marts.reference.records import UNREADABLE, each, series

LAB_TRENDS = ("crp", "wcc", "platelets", "haemoglobin", "creatinine", "sodium", "potassium")


def landmark_features(stay, time, kind):
    facts = stay.known(time)
    chart = Chart(facts)
    spell_ids = [part.id for part in stay.spell_so_far()]
    lasting = [fact for fact in stay.patient.known(time) if fact.admission_id in spell_ids]
    codes = [code for code, _, _ in cohorts.diagnoses(stay.patient, time)]
    sets = chart.sets(time - 12 * HOUR, time)
    alerts = chart.later_alerts(sets[-1]["news2_at"] if sets else None, time)
    return {
        "has_covid": cohorts.has_covid(stay, time),
        "age": stay.age,
        "male": {"male": 1, "female": 0}.get(stay.patient.sex),
        "bmi": _bmi(stay.patient.known(time), time),
        "frailty": _latest(series(lasting, "frailty")),
        "gcs_latest": _latest(series(lasting, "gcs")),
        **{
            name: any(c.startswith(listed) for c in codes) for name, listed in COMORBIDITIES.items()
        },
        **_vital_signs(facts, chart.oxygen, time),
        **_labs([fact for fact in facts if fact.at > time - 2 * DAY], time),
        **_treatments_of_spell(stay, time),
        **(sets[-1] if sets else NO_SET),
        **_latest_items(chart.at_least(time) or {}),
        **_stay_so_far(stay, facts, time),
        "news2_later_alert": alerts if kind == "current" else None,
    }


def _latest(facts):
    return facts[-1].value if facts else None


def _latest_items(items):
    row = {f"{item}_latest": items.get(item) for item in (*NUMBERS, "alertness", "fio2")}
    return row | {"news2_at_least": items.get("news2"), "news2_worst_item": items.get("worst")}


def _stay_so_far(stay, facts, time):
    own = [fact for fact in facts if fact.admission_id == stay.id]
    row = {"hours_in_hospital": (time - stay.admitted_at) / HOUR}
    for worst, concepts in {
        max: ("heart_rate", "respiratory_rate", "lactate", "creatinine"),
        min: ("systolic_bp", "spo2", "gcs"),
    }.items():
        for concept in concepts:
            values = [fact.value for fact in each(own, concept)]
            row[f"{concept}_stay_{worst.__name__}"] = worst(values, default=None)

    def today(concept):
        return _day_to(time, each(own, concept))

    for concept in ("heart_rate", "respiratory_rate", "temperature", "gcs"):
        row[f"{concept}_count"] = len(today(concept))
    samples = {concept: len(_day_to(time, series(own, concept))) for concept in LABS}
    row |= {f"{concept}_count": samples[concept] for concept in ("creatinine", "lactate", "ph")}
    signs = sum(len(today(concept)) for concept in NUMBERS)
    levels = [*today("alertness"), *map(alertness_from, today("gcs"))]
    return row | {
        "vital_sign_count": signs or None,
        "observation_count": signs + sum(samples.values()) or None,
        "alertness_worst": max(levels, key=LEVELS["alertness"].index, default=None),
        "urine_output_total": sum(today("urine_output")) if today("urine_output") else None,
    }


def _day_to(time, facts):
    return [fact.value for fact in facts if time - DAY < fact.at <= time]


def _trend(facts, time):
    today, yesterday = _day_to(time, facts), _day_to(time - DAY, facts)
    return median(today) - median(yesterday) if today and yesterday else None


def _bmi(facts, time):
    recent = [fact for fact in facts if fact.at >= time - 365 * DAY]
    candidates = series(recent, "bmi")
    weights, height = series(recent, "weight"), _latest(series(facts, "height"))
    if weights and height and 5 <= (bmi := weights[-1].value / (height / 100) ** 2) <= 260:
        candidates.insert(0, replace(weights[-1], value=bmi))
    return _latest(sorted(candidates, key=lambda fact: fact.at))


def _mean_pressures(facts):
    systolic = {fact.at: fact.value for fact in series(facts, "systolic_bp")}
    pressures = {
        fact.at: replace(fact, value=(systolic[fact.at] + 2 * fact.value) / 3)
        for fact in series(facts, "diastolic_bp")
        if fact.at in systolic
    }
    return (
        pressures | {fact.at: fact for fact in series(facts, "mean_arterial_pressure")}
    ).values()


def _vital_signs(facts, oxygen, time):
    spo2s = [fact for fact in series(facts, "spo2") if fact.at > time - 2 * DAY]
    fio2s = [fact for fact in series(facts, "fio2") if fact.value != UNREADABLE]
    signs = {name: each(facts, name) for name in ("heart_rate", "temperature", "respiratory_rate")}
    others = {name: each(facts, name) for name in ("systolic_bp", "spo2", "gcs")}
    signs["mean_arterial_pressure"] = _mean_pressures(facts)
    signs["sf_ratio"] = [
        replace(fact, value=fact.value / fio2)
        for fact in spo2s
        if (fio2 := in_force(oxygen, fact.at).fio2)
    ]
    signs["pf_ratio"] = [
        replace(fact, value=fact.value / fio2.value)
        for fact in series([f for f in facts if f.specimen in ("arterial", "blood")], "pao2")
        if (fio2 := nearest(fio2s, fact.at, HOUR))
    ]
    row = {}
    for name, readings in (signs | others).items():
        today = _day_to(time, readings)
        for summary in (mean, min, max):
            row[f"{name}_{summary.__name__}"] = summary(today) if today else None
        row[f"{name}_trend"] = _trend(readings, time)
    pulse, pressure = row["heart_rate_mean"], row["systolic_bp_mean"]
    row["shock_index"] = pulse / pressure if pulse is not None and pressure else None
    del signs["pf_ratio"]
    times = [fact.at for sign in signs.values() for fact in sign if fact.at > time - 2 * DAY]
    return row | {
        "oxygen_assumed": any(
            in_force(oxygen, f.at).is_assumed for f in spo2s if f.at > time - DAY
        ),
        "fio2_unknown": bool(spo2s) and in_force(oxygen, spo2s[-1].at).fio2 is None,
        "vitals_at": max(times, default=None),
        "on_oxygen": in_force(oxygen, time).is_on,
    }


def _labs(facts, time):
    facts = [
        replace(fact, value=fact.value + 0.03)
        if fact.concept == "ph" and fact.specimen != "arterial"
        else fact
        for fact in facts
    ]
    results = {name: series(facts, name) for name in LABS}
    row = {f"{name}_latest": _latest(results[name]) for name in LABS}
    row |= {f"{name}_trend": _trend(results[name], time) for name in LAB_TRENDS}
    for name, top, bottom in [
        ("neutrophil_lymphocyte_ratio", "neutrophils", "lymphocytes"),
        ("il6_il10_ratio", "il6", "il10"),
    ]:
        below = {fact.at: fact.value for fact in results[bottom]}
        ratios = [fact.value / below[fact.at] for fact in results[top] if below.get(fact.at)]
        row[name] = ratios[-1] if ratios else None
    urea, creatinine = row["urea_latest"], row["creatinine_latest"]
    row["urea_creatinine_ratio"] = 1000 * urea / creatinine if urea and creatinine else None
    for concept, too_low, low, high, too_high in [
        ("sodium", "hyponatraemia", 135, 145, "hypernatraemia"),
        ("ph", "acidosis", 7.35, 7.45, "alkalosis"),
    ]:
        today = _day_to(time, each(facts, concept))
        row[too_low] = max(0, low - min(today)) if today else None
        row[too_high] = max(0, max(today) - high) if today else None
    return row


def _is(drug, dose):
    return bool(re.search(rf"\b{drug}\b", dose["drug"].lower()))


def _treatments_of_spell(stay, time):
    parts = [_treatments(part, time) for part in stay.spell_so_far()]
    return {name: any(part[name] for part in parts) for name in parts[0]} | {
        "icu": parts[-1]["icu"]
    }


def _treatments(stay, time):
    def in_last_day(spells):
        return any(
            spell["started_at"] <= time and (spell["ended_at"] or time) > time - DAY
            for spell in spells
        )

    def day_total(doses, end):
        return sum(float(d["dose"] or 0) for d in doses if end - DAY < d["given_at"] <= end)

    given = [dose for dose in stay.rows("medications") if dose["given_at"] <= time]
    systemic = [dose for dose in given if dose["route"] != "topical"]
    courses = {drug: [dose for dose in systemic if _is(drug, dose)] for drug in STEROID_MG}
    return {
        "icu": in_last_day(row for row in stay.rows("ward_stays") if row["level_of_care"] == "icu"),
        **{
            kind: in_last_day(cohorts.interventions(stay, kind))
            for kind in ("invasive_ventilation", "renal_replacement")
        },
        "cardiovascular_support": any(
            _is(drug, dose)
            for drug in CARDIOVASCULAR_DRUGS
            for dose in given
            if dose["given_at"] > time - DAY and dose["route"] in ("iv", "intravenous")
        ),
        "steroid": any(
            day_total(doses, dose["given_at"]) >= STEROID_MG[drug]
            for drug, doses in courses.items()
            for dose in doses
        ),
    }
