"""A feed is found faulty a day after the board showed scores made from it."""

import random
from datetime import timedelta

import pytest

from orchestration.ledger.releases import named
from orchestration.steps.monitoring.live_scores import read_scores
from orchestration.warehouse import connect
from tests.e2e.job.wards import NORMAL, admission, day, observation
from tests.unit.scoring.invented_releases import invented

NAMES = [f"a{number}" for number in range(40)]
FIRST_RUN, SECOND_RUN, STUCK_FROM = day(12, 4), day(13, 4), day(12)
RELEASE = invented(
    "dynamic_48h", {"temperature_max": 0.01}, {"horizon_hours": 48, "baseline_hazard": 0.001}
)
SICK = {"respiratory_rate": 36, "heart_rate": 150, "systolic_bp": 65, "spo2": 80}
CURRENT = (
    "select * from scores"
    " where kind = 'current' and prediction_time = :time and status != 'no_release'"
)


def _observations():
    rng = random.Random(3)
    for number, name in enumerate(NAMES):
        # Rounds are staggered, so that the first run sees too few stuck values to notice.
        for hours in range(number % 8, 13 * 24 + 4, 8):
            time = day(0, hours)
            values = NORMAL | {
                code: round(NORMAL[code] + rng.gauss(0, spread), 1)
                for code, spread in {
                    **{"temperature": 0.3, "heart_rate": 4, "systolic_bp": 5},
                    **{"diastolic_bp": 5, "respiratory_rate": 1, "spo2": 0.3},
                }.items()
            }
            if time >= STUCK_FROM:
                values["temperature"] = 39.5
            if name == "a0" and time > day(12, 20):
                values |= SICK
            yield from (observation(name, code, value, time) for code, value in values.items())


def stuck_thermometers(sites):
    site = sites.new(demo=True)
    admissions = [admission(name, admitted_at=day(0, -3)) for name in NAMES]
    site.deliver(admissions=admissions, observations=list(_observations()))
    site.promote(RELEASE)
    site.run_steps(FIRST_RUN)
    assert {row["status"] for row in site.rows(CURRENT, time=FIRST_RUN)} == {"scored"}
    site.run_steps(SECOND_RUN)
    return site


@pytest.fixture
def site(sites):
    return sites.copy(stuck_thermometers)


def monitored_times(site):
    with connect(site.site) as warehouse:
        release = named(warehouse, RELEASE.release_id)
        scores = read_scores(
            site.site, warehouse, release, day(0).date(), day(14).date(), SECOND_RUN
        )
    return set(scores.loc[scores["risk"].notna(), "prediction_time"])


def test_a_withheld_feed_takes_away_only_its_own_item(site):
    row = site.row("select * from ward_board where sort_order = 1")
    assert (row["admission_id"], row["priority"], row["news2_points"]) == ("a0", "high", None)
    assert row["news2_shown_text"] == "at least 12, no temperature"
    assert row["doubts"].startswith("NEWS2 and 48-hour risk withheld: temperature ")
    totals = site.row("select * from ward_summary where is_shown")
    assert (totals["high_priority"], totals["priority_unknown"]) == (1, 39)


def test_earlier_scores_are_marked_until_the_change_is_accepted(site):
    marked = site.rows(CURRENT, time=FIRST_RUN)
    assert {(row["status"], row["risk"], row["points"]) for row in marked} == {
        ("withheld", None, None)
    }
    assert all(row["reason"].startswith("found later: temperature ") for row in marked)
    kept = site.rows(CURRENT.replace("scores", "score_history"), time=FIRST_RUN)
    assert {(row["status"], row["revision"]) for row in kept} == {("scored", 1)}
    # The landmarks fall at 10:00. The first run showed this one, with a stuck value in its window.
    landmark = day(12, 3)
    assert monitored_times(site) == {landmark - timedelta(days=1)}

    findings = site.rows("select distinct finding from quality_results where finding is not null")
    names = [row["finding"] for row in findings]
    assert site.cli("quality", "accept", *names, "--reason", "A heatwave").status == 0
    assert {row["status"] for row in site.rows(CURRENT, time=FIRST_RUN)} == {"scored"}
    assert landmark in monitored_times(site)
