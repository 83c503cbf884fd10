"""Two synthetic hospitals with history for a forecast, and a 48-hour release that is too low.

On the last morning a ward has just opened and is over its beds, and one hospital has a long list
of planned admissions.
"""

from datetime import UTC, datetime, timedelta
from unittest import mock

import pandas as pd
import pytest

from orchestration.core.errors import WardcastError
from orchestration.steps.scores import revisions
from orchestration.synthetic import Drift, Hospital, write_codes, write_extract
from tests.e2e.job.wards import NORMAL, observation
from tests.unit.scoring.invented_releases import invented

TODAY = datetime(2026, 3, 4, 7, tzinfo=UTC)
YESTERDAY = TODAY - timedelta(days=1)
HOSPITAL = Hospital(900, seed=5, end=TODAY, days=70, drift=Drift(TODAY - timedelta(days=69), 3))
NORTH, SOUTH, NEW_WARD = "Northfield General", "Southbank Infirmary", "Winter Ward"
PLANNED = 12
TERMS = {"heart_rate_mean": 0.02, "respiratory_rate_min": 0.08, "sf_ratio_min": -0.008}
# The same terms with half the risk, which is held and never promoted.
OTHER = invented("dynamic_48h", TERMS, {"horizon_hours": 48, "baseline_hazard": 0.004})
RISK = invented("dynamic_48h", TERMS, {"horizon_hours": 48, "baseline_hazard": 0.008})


def _last_morning():
    names = [f"winter-{number}" for number in (1, 2, 3)]
    arrived = TODAY - timedelta(hours=9)
    admitted = [{"admission_id": name, "admitted_at": arrived, "hospital": SOUTH} for name in names]
    planned = [
        {"admission_id": f"booked-{number}", "admitted_at": "2026-03-04", "hospital": NORTH}
        | {"status": "Planned" if number < PLANNED else "postponed"}
        for number in range(PLANNED + 5)
    ]
    return {
        "wards": [{"ward": NEW_WARD, "beds": 1, "hospital": SOUTH}],
        "admissions": [
            row | {"patient_id": f"patient-{row['admission_id']}", "age": 70}
            for row in admitted + planned
        ],
        "ward_stays": [
            {"admission_id": name, "ward": NEW_WARD, "started_at": arrived, "bed": bed}
            for name, bed in zip(names, ("Bed 9", "Bed 19", "B09"), strict=True)
        ],
        "observations": [
            observation(name, code, value, TODAY - timedelta(minutes=19))
            for name in names
            for code, value in NORMAL.items()
        ],
    }


def _die_in_the_night(site):
    """The patient with yesterday's lowest risk dies at 03:00, which no extract said."""
    stay = site.rows(
        "select admission_id, patient_id, hospital, admitted_at_local as admitted_at"
        " from ward_board where priority = 'low' order by dynamic_48h_risk, admission_id"
    )[0]
    death = {"discharged_at": TODAY - timedelta(hours=4), "outcome": "died"}
    site.write("admissions_sudden.csv", [stay | death])
    return stay["admission_id"]


def meeting(sites):
    site = sites.new(timezone=HOSPITAL.timezone, demo=True, holidays="GB-ENG")
    write_codes(site.site.codes_file)
    site.promote(RISK)
    write_extract(HOSPITAL, site.input, until=YESTERDAY, format="parquet")
    # No score looks ahead, so one run makes the scores of 70 daily ones. Only the flag differs.
    with mock.patch.object(revisions, "LIVE_WITHIN", pd.Timedelta(days=70)):
        site.run_steps(YESTERDAY)
    write_extract(HOSPITAL, site.input, since=YESTERDAY, until=TODAY, format="parquet")
    site.deliver(**_last_morning())
    site.sudden_death = _die_in_the_night(site)
    site.run_steps(TODAY)
    return site


def failed_load(sites):
    site = sites.copy(meeting)
    site.write("admissions_damaged.csv", [{"admission_id": "1", "ward": "none of its columns"}])
    with pytest.raises(WardcastError):
        site.run_steps(TODAY)
    return site
