from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from scoring.estimators.errors import FitError
from scoring.faults import Fault
from scoring.fitting.candidates import find_candidates
from scoring.fitting.eligibility import eligible, hold_out_for, split, unseen
from scoring.fitting.history import HoldOut, Training
from scoring.fitting.options import FitOptions, OptionError
from scoring.fitting.resampling import folds_by_patient
from scoring.follow_up import too_recent
from tests.unit.scoring.fitting.histories import admission_history, dynamic_history, edited

DEFAULTS = FitOptions()


@pytest.fixture(scope="module")
def history():
    return admission_history(2000)


def reasons(cohort):
    return {exclusion.reason: exclusion.rows for exclusion in cohort.exclusions}


def samples(history, options):
    cohort = eligible(history, "carm_n", options, None)
    return split(cohort, hold_out_for(cohort, options))


def test_every_admission_is_used_or_counted_once(history):
    history = edited(history, [0, 1, 2], carm_n_ineligible_reason=np.nan)
    stays = history.admissions.astype({"carm_n_ineligible_reason": "str"})
    history = edited(
        replace(history, admissions=stays), [0, 1], carm_n_ineligible_reason="under 18"
    )
    history = edited(history, [1, 500], outcome="unknown")
    history = edited(history, [600], outcome=None, ended_at=pd.NaT)
    history = edited(history, [700], carm_n_time=datetime(2025, 2, 1))
    history = edited(history, [800], outcome="ecmo_transfer")
    cohort = eligible(history, "carm_n", DEFAULTS, None)
    assert reasons(cohort) == {
        "under 18": 2,
        "still in hospital": 1,
        "outcome unknown": 1,
        "the last input came after the stay ended": 1,
    }
    assert len(cohort) == 1995
    assert not cohort.rows["died"][800]


def test_a_recent_date_whose_patients_all_died_quickly_is_not_used():
    dates = pd.Series(pd.to_datetime(["2024-01-01"] * 200 + ["2024-01-02"] * 4 + ["2024-01-03"]))
    is_open = pd.Series([True] + [False] * 199 + [True, True, False, False] + [False])
    assert too_recent(dates, is_open, 0.01).tolist() == [False] * 200 + [True] * 5


def test_follow_up_does_not_select_on_outcome(history):
    """Deaths come on day 2 and discharges on day 30, so ended stays overstate mortality."""
    stays = history.admissions
    ended_at = stays["admitted_at"] + pd.to_timedelta(
        np.where(stays["outcome"] == "died", 2, 30), "D"
    )
    is_open = ended_at > datetime(2025, 1, 1)
    history = edited(history, stays.index, ended_at=ended_at.mask(is_open))
    cohort = eligible(edited(history, is_open, outcome=None), "carm_n", DEFAULTS, None)
    assert date(2024, 11, 28) <= cohort.period[1] <= date(2024, 12, 2)
    assert len(cohort) == (stays["admitted_at"].dt.date <= cohort.period[1]).sum()


def test_dates_are_the_sites_own(history):
    history = edited(history, [0], admitted_at=datetime(2023, 12, 30, 17))
    until = FitOptions(until=date(2023, 12, 30))
    assert len(eligible(history, "carm_n", until, None)) == 1
    assert len(eligible(replace(history, timezone="Asia/Shanghai"), "carm_n", until, None)) == 0


def test_a_landmark_counts_once_its_event_is_known():
    history = dynamic_history(5, landmarks=1)
    rows = history.landmarks.assign(
        hours_to_end=[5, 48, 60, 30, 10],
        dynamic_48h_event=["pending", "death", "censored", "ecmo_transfer", "unknown"],
    )
    cohort = eligible(replace(history, landmarks=rows), "dynamic_48h", DEFAULTS, 48)
    assert reasons(cohort) == {"the horizon had not passed": 1, "outcome unknown": 1}
    assert cohort.rows[["hours", "status"]].to_numpy().tolist() == [[48, 1], [48, 0], [30, 2]]


def test_deaths_are_counted_once_and_late_landmarks_can_be_left_out():
    history = dynamic_history(30)
    rows = history.landmarks.assign(hours_to_end=20.0, dynamic_48h_event="death")
    history = edited(replace(history, landmarks=rows), slice(None), outcome="died")
    cohort = eligible(history, "dynamic_48h", DEFAULTS, 48, first_landmarks=2)
    assert cohort.deaths == 30 < cohort.died.sum() == (rows["landmark_number"] < 2).sum()


@pytest.mark.parametrize(
    "options",
    [DEFAULTS, FitOptions(hold_out_hospital="South"), FitOptions(hold_out_from="2024-07-01")],
)
def test_no_patient_is_on_both_sides_and_no_first_stay_is_lost(history, options):
    history = edited(history, slice(None), patient_id=[f"p{n % 1500}" for n in range(2000)])
    development, test = samples(history, options)
    assert not set(development.patients) & set(test.patients)
    assert set(range(1500)) <= {*development.rows.index, *test.rows.index}
    lost = sum(reasons(development).values()) + sum(reasons(test).values())
    assert len(development) + len(test) + lost == 2000
    assert lost > 0
    if options.hold_out_hospital:
        assert {*test.rows["hospital"]} == {"South"} != {*development.rows["hospital"]}
    else:
        assert development.period[1] < test.period[0]


def test_the_latest_quarter_is_held_out_by_default(history):
    assert 500 <= len(samples(history, DEFAULTS)[1]) < 515


@pytest.mark.parametrize(
    ("options", "tied", "share"),
    [(DEFAULTS, slice(540, 1900), 0.25), (FitOptions(hold_out_share=0.4), [], 0.4)],
)
def test_a_random_part_of_the_hold_out_has_its_size_and_is_found_again(
    history, options, tied, share
):
    history = edited(
        history, tied, admitted_at=datetime(2024, 12, 1), ended_at=datetime(2025, 1, 1)
    )
    history = edited(history, tied, carm_n_time=datetime(2024, 12, 1))
    cohort = eligible(history, "carm_n", options, None)
    rule = hold_out_for(cohort, options)
    development, test = split(cohort, rule)
    assert len(test) / 2000 == pytest.approx(share, abs=0.03)
    found = unseen(cohort, [Training(*development.period, hold_out=rule)])
    assert found.rows.index.equals(test.rows.index)
    other = samples(history, options.model_copy(update={"seed": 2}))[1]
    assert not other.rows.index.equals(test.rows.index)


def test_an_unknown_hospital_is_refused_with_the_known_ones(history):
    with pytest.raises(OptionError, match=r"no hospital 'East'.*'North', 'South'"):
        eligible(history, "carm_n", FitOptions(hold_out_hospital="East"), None)


def test_only_the_rows_trained_on_are_seen(history):
    cohort = eligible(history, "carm_n", DEFAULTS, None)
    rows = unseen(
        cohort, [Training(date(2024, 1, 1), date(2024, 6, 30), None, HoldOut("South"))]
    ).rows
    seen = (cohort.rows["hospital"] == "North") & (cohort.rows["date"] < "2024-07-01")
    assert rows.index.equals(cohort.rows.index[~seen])


def test_a_patient_trained_on_stays_out_whatever_the_scope(history):
    last = history.admissions.index[-1]
    returned = edited(history, [last], patient_id="person-000000")
    later = FitOptions(since=date(2024, 7, 1))
    cohort = eligible(returned, "carm_n", later, None)
    rows = unseen(cohort, [Training(date(2024, 1, 1), date(2024, 6, 30))]).rows
    assert cohort.rows.index.difference(rows.index).tolist() == [last]


def test_a_strict_fit_with_no_complete_set_is_told_so(history):
    incomplete = replace(history, admissions=history.admissions.assign(news2=np.nan))
    cohort = eligible(incomplete, "carm_n", DEFAULTS, None)
    with pytest.raises(FitError, match=r"No admission has the inputs.*set"):
        find_candidates(cohort, FitOptions(strict=True))


def test_folds_keep_each_patient_whole_and_differ_between_repeats():
    patients = np.repeat(np.arange(50), 3)
    tests = np.array(list(folds_by_patient(patients, 5, 2, seed=1)))
    assert (tests[:5].sum(axis=0) == 1).all()
    assert all(not set(patients[test]) & set(patients[~test]) for test in tests)
    assert not np.array_equal(tests[:5], tests[5:])


def candidates(history, options=DEFAULTS):
    return find_candidates(eligible(history, "carm_nb", options, None), options)


def test_predictors_never_recorded_are_dropped_and_rows_that_lack_others_are_counted(history):
    found = candidates(edited(history, [3, 4], first_albumin=np.nan), FitOptions(without=["male"]))
    assert found.names == [
        *("age", "covid_19", "news2", "log_respiratory_rate", "log_heart_rate", "albumin")
    ]
    expected = {"urea: never recorded", "on_oxygen: never varies", "male: left out on request"}
    assert expected <= set(found.dropped)
    assert reasons(found.cohort) == {"albumin not recorded": 2}


def test_rows_that_the_job_would_withhold_do_not_enter(history):
    faults = {"oxygen": Fault("no oxygen feed then", until=datetime(2024, 2, 1))}
    exposures = history.admissions[["admission_id"]].assign(
        feed="albumin",
        loses_values=False,
        reason="albumin is in the wrong unit",
        since=datetime(2024, 12, 1),
        until=history.as_of,
    )
    found = candidates(
        replace(history, faults=faults, exposures=exposures), FitOptions(strict=True)
    )
    times = history.admissions["carm_nb_time"]
    assert reasons(found.cohort) == {
        "withheld: albumin is in the wrong unit": (times >= "2024-12-01").sum(),
        "withheld: no oxygen feed then": (times < "2024-02-01").sum(),
    }
