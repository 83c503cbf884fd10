"""A week on a few wards, across the end of British Summer Time, with a patient for each rule.

The 48-hour release reads urea alone, so that risk and NEWS2 can be set apart and worked by hand.
"""

import json
import math
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

from orchestration.core.errors import BlockedError
from orchestration.core.times import now
from orchestration.steps.access import writing
from orchestration.steps.publish import record_failure
from orchestration.warehouse import connect
from scoring.fitting.limits import TEST_SIZE, Check
from scoring.fitting.options import Scope
from tests.e2e.job.wards import NORMAL, observation
from tests.unit.scoring.invented_releases import CRP_MODEL, carm_n, carm_nb, invented

SCRIPT = "<script>alert(1)</script>"
FORMULA = "=1+1"
BEDS = {"Ash": 20, "ASH": 1, SCRIPT: 1, FORMULA: 4, "Empty": 6}
DYNAMIC = invented(
    "dynamic_48h", {"urea_latest": 0.2}, {"horizon_hours": 48, "baseline_hazard": 0.001}
)
DAY_4 = invented(
    "day_4",
    {"age": 0.05, "crp_level": 0.001},
    {"intercept": -6, "mixed_models": {"crp": CRP_MODEL}},
)


def risk(urea):
    return 1 - math.exp(-0.001 * math.exp(0.2 * urea))


def october(day, hour, minute=0):
    return datetime(2025, 10, day, hour, minute, tzinfo=UTC)


# 07:00 on the wards' clocks each time.
TUESDAY, THURSDAY, SUNDAY = october(21, 6), october(23, 6), october(26, 7)
NEWS2_8 = {"respiratory_rate": 26, "heart_rate": 135, "spo2": 93}
NEWS2_5 = {"respiratory_rate": 22, "heart_rate": 115, "temperature": 38.5}
NEWS2_3 = {"respiratory_rate": 22, "heart_rate": 95}
USUAL = {"ward": "Ash", "age": 60, "admitted_at": october(20, 3), "urea": 5, "crp": 40}
PATIENTS = {
    # Urea is 5 until Saturday night, then 25.
    "A1001": {"age": 61},
    "news2_high": {"vitals": NEWS2_8, "age": 62, "ward": SCRIPT},
    "silent": {"seen_until": october(23, 6), "age": 63, "ward": None},
    "risk_raised": {"urea": 15, "age": 64, "ward": SCRIPT},
    "news2_raised": {"vitals": NEWS2_5, "age": 65, "ward": "Unlisted"},
    "dying": {"age": 20},
    "child": {"age": 9},
    "no_urea": {"urea": None, "age": 66, "ward": "ASH"},
    "stale": {"seen_until": october(25, 12), "age": 67},
    "fit": {"age": 30, "ward": FORMULA},
    "on_oxygen": {"vitals": {"oxygen_device": "nasal_cannula", "oxygen_flow": 2}, "age": 31},
    "in_icu": {"level_of_care": "icu", "age": 32},
    "news2_three": {"vitals": NEWS2_3, "age": 33},
    "no_crp": {"crp": None},
    # Either side of a local midnight that is 23:00 UTC.
    "day_8": {"admitted_at": october(18, 22, 30)},
    "day_7": {"admitted_at": october(18, 23, 30), "age": 34},
    "day_4": {"admitted_at": october(21, 23, 30)},
    "day_10": {"admitted_at": october(16, 3)},
    "died_early": {"urea": 20, "vitals": NEWS2_8, "discharged_at": october(21, 5)},
    "died_later": {"urea": 10, "discharged_at": october(24, 5)},
}


def _observations(name, patient):
    last = patient.get("seen_until") or patient.get("discharged_at") or SUNDAY
    for step in range(22):
        time = october(15, 16, 30) + timedelta(hours=12 * step)
        if not patient["admitted_at"] <= time <= last:
            continue
        values = NORMAL | patient.get("vitals", {}) | {k: patient[k] for k in ("urea", "crp")}
        if name == "A1001" and time > october(26, 0):
            values["urea"] = 25
        for code, value in values.items():
            unit = {"urea": "mmol/L", "crp": "mg/L"}.get(code)
            if value is not None:
                yield observation(name, code, value, time, unit=unit)


def deliver_the_week(site):
    patients = {name: USUAL | changes for name, changes in PATIENTS.items()}
    site.deliver(
        wards=[{"ward": ward, "beds": beds} for ward, beds in BEDS.items()],
        patients=[
            {"patient_id": f"patient-{name}", "sex": "female", "display_id": f"H-{name}"}
            for name in patients
        ],
        admissions=[
            {
                "admission_id": name,
                "patient_id": f"patient-{name}",
                "hospital": "General",
                "outcome": "died" if "discharged_at" in patient else None,
                **{key: patient.get(key) for key in ("age", "admitted_at", "discharged_at")},
            }
            for name, patient in patients.items()
        ],
        ward_stays=[
            {
                "admission_id": name,
                "started_at": patient["admitted_at"],
                "bed": '"><img src=x onerror=alert(2)>' if name == "fit" else "Bed 1",
                **{key: patient.get(key) for key in ("ward", "level_of_care")},
            }
            for name, patient in patients.items()
            if patient["ward"]
        ],
        interventions=[
            {
                "patient_id": "patient-dying",
                "kind": "end_of_life_care",
                "started_at": october(25, 9),
            }
        ],
        observations=[row for each in patients.items() for row in _observations(*each)],
    )


def start_run(warehouse, run_id):
    started = {"started_at": now(), "fingerprint": "", "rebuilds_everyone": False}
    warehouse.insert("{ledger}.run_starts", run_id=run_id, **started)


def _insert_validation(warehouse, passed, hospital=None):
    checks = [Check(TEST_SIZE, True, "", ""), Check("Discrimination", passed, "", "")]
    warehouse.insert(
        "{ledger}.assessments",
        assessment_id=warehouse.value("select count(*) + 1 from {ledger}.assessments"),
        kind="validation",
        model="day_4",
        release_id=DAY_4.release_id,
        made_at=now(),
        made_by="a test",
        as_of=warehouse.value("select as_of from {reporting}.data_status"),
        options=Scope(hospital=hospital).model_dump_json(),
        passed=passed,
        checks=json.dumps(list(map(asdict, checks))),
        report_file="none.html",
    )


def record_validation(site, passed, hospital=None):
    """As `wardcast validate` would, which needs a hundred deaths."""
    with writing(site.site) as warehouse:
        _insert_validation(warehouse, passed, hospital)


def run_once_validated(site, as_of):
    """A validation needs a publication before it. An empty run 0 stands in, which saves a build."""
    site.promote(DYNAMIC, DAY_4)
    site.run_steps(as_of, last="score")
    with connect(site.site) as warehouse:
        start_run(warehouse, 0)
        ended = {"status": "published", "as_of": as_of, "finished_at": now()}
        warehouse.insert("{ledger}.run_ends", run_id=0, **ended)
        settings = {"timezone": "UTC", "population": "all_adults", "is_synthetic": True}
        settings |= {"has_shifted_dates": False, **site.site.settings.board.model_dump()}
        warehouse.insert("{ledger}.run_settings", run_id=0, **settings)
        _insert_validation(warehouse, passed=True)
    site.run_steps(first="board")


def week(sites):
    """Run 1 has only the published release, run 2 local ones, and run 3 a validated day-4 one."""
    site = sites.new(timezone="Europe/London", demo=True)
    deliver_the_week(site)
    site.run_steps(TUESDAY)
    site.promote(DYNAMIC, DAY_4, carm_n(), carm_nb())
    site.edit_settings("high_risk = 0.05", "high_risk = 0.015")
    site.run_steps(THURSDAY)
    site.edit_settings("high_risk = 0.015", "high_risk = 0.05")
    record_validation(site, passed=True)
    late = [observation("A1001", "urea", 7, october(22, 8), unit="mmol/L")]
    bloods = {"albumin": (38, "g/L"), "creatinine": (80, "umol/L"), "haemoglobin": (130, "g/L")}
    bloods |= {"potassium": (4, "mmol/L"), "sodium": (140, "mmol/L"), "wcc": (7, "10^9/L")}
    for code, (value, unit) in bloods.items():
        late.append(observation("fit", code, value, october(20, 4, 30), unit=unit))
    site.deliver(observations=late)
    site.run_steps(SUNDAY)
    return site


def built_again(sites):
    """Run 4, at the same as-of time as run 3, has built its marts and has yet to score them."""
    site = sites.copy(week)
    site.run_steps(SUNDAY, last="build")
    return site


def blocked_week(sites):
    """Run 4 has written all its rows to the ledger, and was then recorded as blocked."""
    site = sites.copy(built_again)
    run_id = site.run_steps(first="check", last="analyse")
    record_failure(site.site, run_id, BlockedError("The run was blocked. A feed <stopped>."))
    return site
