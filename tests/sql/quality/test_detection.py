"""Faults are caught on their first day, and a normal year raises no alarm.

Each history is built once by the job. An hour is judged on earlier hours alone, so a day's run can
be replayed on it by stopping the judgement at that morning.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from orchestration.core.settings.checks import CheckSettings
from orchestration.steps.quality.exposures import admissions_to_rescore, read_exposures
from orchestration.steps.quality.feeds import read_feeds
from orchestration.steps.quality.history import record_findings
from orchestration.warehouse import connect
from scoring.feeds.findings import distinct_faults, start_of
from scoring.feeds.tracking import track
from tests.sql.quality.faults import (
    FAULTS,
    LARGER_HOSPITAL,
    Injected,
    scaled,
    spoiling,
)
from tests.sql.quality.hospitals import (
    LAST_MORNING,
    check_only,
    deliver,
    hospital,
    hour,
    morning,
    new_site,
)

SEED = 101
# Longer than the four weeks of a baseline.
LASTING = [Injected("", day, "levels_steady", "alp", scaled("alp", 10)) for day in range(35)]


def named(name):
    return next(fault for fault in FAULTS if fault.name == name)


def spoilt_history(sites):
    site = new_site(sites.folder())
    deliver(site, hospital(100, 70, SEED), LAST_MORNING, spoil=spoiling(FAULTS + LASTING))
    _, site.findings = check_only(site)
    return site


@pytest.fixture(scope="module")
def spoilt(duckdb_sites):
    site = duckdb_sites.copy(spoilt_history)
    with connect(site.site) as warehouse:
        yield warehouse, site.findings


@pytest.fixture(scope="module")
def each_morning(spoilt):
    """The findings of a run on each of the last 36 mornings, each taking up from the one before."""
    warehouse, _ = spoilt
    findings, first, by_day = [], hour(morning(71)), {}
    for days_back in range(35, -1, -1):
        last = hour(morning(days_back))
        # The hour that begins at 07:00 had no rows yet, except in the last run.
        findings = track(
            CheckSettings(),
            partial(read_feeds, warehouse),
            findings,
            first,
            last - bool(days_back),
            [],
        )
        by_day[days_back], first = findings, last - 1
    return by_day


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_fault_is_caught_on_its_first_day_and_ends_when_it_stops(spoilt, each_morning, fault):
    assert fault.caught_by(each_morning[fault.days_back])
    start, end = fault.hours
    for finding in fault.caught_by(spoilt[1]):
        assert start - 24 <= finding.began < finding.ended <= end + 24


def test_each_fault_stops_scores(spoilt):
    assert all(any(each.withholds for each in fault.caught_by(spoilt[1])) for fault in FAULTS)


def test_daily_runs_find_what_one_build_finds(spoilt, each_morning):
    warehouse, findings = spoilt
    assert each_morning[0] == findings
    # As when a late row changes an hour in the middle of several faults.
    assert (
        track(
            CheckSettings(),
            partial(read_feeds, warehouse),
            findings,
            hour(morning(30)) - 9,
            hour(LAST_MORNING),
            [],
        )
        == findings
    )


def test_a_shift_never_becomes_the_baseline(each_morning):
    for days_back in range(33, -1, -1):
        (finding,) = [
            each
            for each in distinct_faults(each_morning[days_back])
            if (each.check_name, each.feed) == ("levels_steady", "alp")
        ]
        assert finding.ended is None
        assert 5 < finding.seen < 20


def test_one_hospitals_fault_spares_the_other(spoilt):
    found = named("one hospital's albumin in g/dL").caught_by(spoilt[1])
    assert {finding.places for finding in found} == {(f"hospital:{LARGER_HOSPITAL}",)}


def exposed(spoilt, fault):
    warehouse, findings = spoilt
    found = named(fault).caught_by(findings)
    return read_exposures(warehouse, found), found


@pytest.mark.parametrize(
    ("fault", "concept"),
    [("CRP in mg/dL, labelled mg/L", "crp"), ("creatinine in mg/dL", "creatinine")],
)
def test_every_wrong_value_lies_within_an_exposure(spoilt, fault, concept):
    start, end = map(start_of, named(fault).hours)
    wrong = (
        spoilt[0]
        .read(
            "select admission_id, available_at from {staging}.int_observations"
            " inner join {staging}.stg_stays using (stay_number)"
            " where concept = :concept and available_at > :start and available_at <= :end",
            concept=concept,
            start=start,
            end=end,
        )
        .to_pandas()
    )
    pairs = wrong.reset_index().merge(exposed(spoilt, fault)[0], on="admission_id")
    covered = pairs[pairs["available_at"].between(pairs["since"], pairs["until"])]
    assert covered["index"].nunique() == len(wrong) > 30


def test_a_wrong_creatinine_follows_the_patient_into_later_stays(spoilt):
    start, end = map(start_of, named("creatinine in mg/dL").hours)
    later = spoilt[0].execute(
        "select admission_id from {marts}.admission_features where admitted_at > :end"
        " and patient_id in (select patient_id from {staging}.int_observations where stay_number"
        " is not null and concept = 'creatinine' and available_at between :start and :end)",
        start=start,
        end=end,
    )
    assert later
    reached = set(exposed(spoilt, "creatinine in mg/dL")[0]["admission_id"])
    assert {row["admission_id"] for row in later} <= reached


def test_a_lost_oxygen_entry_matters_until_the_next_one(spoilt):
    exposures, found = exposed(spoilt, "oxygen devices renamed")
    ended = start_of(max(finding.ended for finding in found))
    renewals = spoilt[0].read(
        "select admission_id, min(available_at) as renewed_at from {staging}.int_observations"
        " inner join {staging}.stg_stays using (stay_number) where available_at >= :ended"
        " and concept in ('oxygen_device', 'oxygen_flow', 'fio2') group by admission_id",
        ended=ended,
    )
    until = exposures[exposures["feed"] == "oxygen"].groupby("admission_id")["until"].max()
    both = renewals.to_pandas().join(until, "admission_id", "inner")
    assert (both["until"] > ended + pd.Timedelta(hours=12)).any()
    assert (both["until"] <= both["renewed_at"] + pd.Timedelta(hours=1)).all()
    assert (until > pd.Timestamp("2200-01-01")).any()


def test_a_changed_finding_rescores_all_that_it_reaches_and_few_others(spoilt):
    warehouse, findings = spoilt
    everyone = warehouse.value("select count(*) from {marts}.admission_features")
    for fault in FAULTS:
        found = fault.caught_by(findings)
        record_findings(warehouse, 99, found)
        near = warehouse.read(
            "select admission_id from {marts}.admission_features"
            f" where {admissions_to_rescore(warehouse, 98, 99)}"
        )["admission_id"].to_pylist()
        assert set(read_exposures(warehouse, found)["admission_id"]) <= set(near), fault.name
        assert len(near) < everyone / 3
    record_findings(warehouse, 98, found)
    assert admissions_to_rescore(warehouse, 98, 99) == "false"


def test_a_feed_can_be_set_to_warn_only(spoilt):
    warehouse, findings = spoilt
    again = track(
        CheckSettings(warn_only=("crp",)),
        partial(read_feeds, warehouse),
        [],
        hour(morning(71)),
        hour(LAST_MORNING),
        [],
    )
    assert again != findings
    assert again == [
        replace(each, withholds=False) if each.feed == "crp" else each for each in findings
    ]


def test_a_normal_year_blocks_no_run_and_withholds_no_score(tmp_path):
    site = new_site(tmp_path)
    deliver(site, hospital(60, 365, SEED), LAST_MORNING)
    results, findings = check_only(site)
    assert [result.message for result in results if not result.passed] == []
    assert findings == []

    # The checks of freshness look only at a run's own morning, so each morning is worked out here.
    with connect(site.site) as warehouse:
        rows = warehouse.read("select feed, hour_number from {staging}.hourly_profile").to_pandas()
        monthly = warehouse.read(
            "select avg(has_covid) as share from {marts}.admission_features"
            " group by date_trunc('month', admitted_at) having count(*) > 50"
        )["share"].to_numpy()
    assert monthly.max() > 1.5 * monthly.min()
    mornings = np.array([hour(morning(days_back)) for days_back in range(363)])
    limits = site.site.settings.checks
    for feeds, limit in [
        (["vital_signs"], limits.vital_signs_stale_hours),
        (["admissions", "discharges"], limits.admissions_stale_hours),
    ]:
        hours = np.unique(rows.loc[rows["feed"].isin(feeds), "hour_number"])
        assert (mornings - hours[np.searchsorted(hours, mornings) - 1]).max() < limit
