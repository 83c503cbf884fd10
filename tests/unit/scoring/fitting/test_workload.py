"""The replay of the board's rule, on stays few enough to count by hand."""

from dataclasses import replace

import pytest

from scoring.fitting.eligibility import eligible
from scoring.fitting.options import Scope
from scoring.fitting.workload import NEVER, Replay, Workload
from tests.unit.scoring.fitting.histories import dynamic_history
from tests.unit.scoring.invented_releases import invented

# For each day: NEWS2, its worst item, and a pulse that gives a risk of about 1% at 0 and 20% at 3.
STAYS = [
    ("died", [(7, 2, 0), (2, 1, 0), (2, 1, 3), (8, 3, 0)]),
    ("died", [(7, 2, 3), (7, 2, 3), (1, 1, 0), (3, 3, 0)]),
    ("alive", [(0, 0, 0), (5, 2, 0), (0, 0, 3), (0, 0, 0)]),
]


@pytest.fixture(scope="module")
def replay():
    history = dynamic_history(3)
    first = history.landmarks.drop_duplicates("admission_id")
    rows = first.loc[first.index.repeat(4)].reset_index(drop=True)
    days = [day for _, stay in STAYS for day in stay]
    rows[["news2_at_least", "news2_worst_item", "heart_rate_mean"]] = days
    rows["hours_to_end"] = [82, 58, 34, 10] * 3
    ends = {"died": "death", "alive": "discharge"}
    rows["dynamic_48h_event"] = [
        event for outcome, _ in STAYS for event in ["censored"] * 2 + [ends[outcome]] * 2
    ]
    parameters = {"horizon_hours": 48, "baseline_hazard": 0.0111}
    release = invented("dynamic_48h", {"heart_rate_mean": 1}, parameters)
    cohort = eligible(replace(history, landmarks=rows), "dynamic_48h", Scope(), 48)
    return Replay(cohort, release, census=120)


@pytest.mark.parametrize(
    ("priority", "risk", "expected"),
    [
        ("high", NEVER, Workload(4 / 12, 40, 2, 1, 10)),
        ("high", 0.05, Workload(6 / 12, 60, 2, 1, 34)),
        ("raised", 0.05, Workload(8 / 12, 80, 2, 2, (34 + 10) / 2)),
        ("raised", 0.01, Workload(1, 120, 2, 2, 82)),
    ],
)
def test_flags_deaths_and_warning(replay, priority, risk, expected):
    assert vars(replay.workload(priority, risk)) == pytest.approx(vars(expected))


@pytest.mark.parametrize(("per_day", "risk"), [(120, 0.001), (60, 0.012), (59, 0.2), (39, None)])
def test_the_band_that_fits_a_team(replay, per_day, risk):
    assert replay.lowest_risk_for("high", per_day) == risk
