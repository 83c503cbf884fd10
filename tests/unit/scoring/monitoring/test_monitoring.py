from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from scoring.evaluation.discrimination import auroc
from scoring.evaluation.intervals import Estimate
from scoring.monitoring.alarm import Month, judge_calibration, judge_discrimination
from scoring.monitoring.outcomes import with_outcomes
from scoring.monitoring.performance import performance
from tests.unit.scoring.invented_releases import carm_n, dynamic_48h

NOW = datetime(2025, 6, 1, 7)
DESCRIBING = ["hospital", "age", "ethnicity", "has_covid", "covid_confirmed", "covid_vaccinated"]


def scores(truth=lambda risk, age: risk, days=112, per_day=40, seed=0):
    """Admission scores as known now. Deaths take three days on average, and discharges nine."""
    rng = np.random.default_rng(seed)
    size = days * per_day
    age = rng.uniform(0, days, size)
    predictor = rng.normal(-2.6, 1.2, size)
    dies = rng.random(size) < truth(expit(predictor), age)
    made_at = pd.Series(NOW - pd.to_timedelta(age, "D"))
    ended_at = made_at + pd.to_timedelta(rng.exponential(np.where(dies, 3, 9)), "D")
    return pd.DataFrame(
        {
            "admission_id": np.arange(size),
            "patient_id": np.arange(size),
            "prediction_time": made_at,
            "date": made_at.dt.normalize(),
            "linear_predictor": predictor,
            "risk": expit(predictor),
            "ended_at": ended_at.where(ended_at <= NOW),
            "outcome": pd.Series(np.where(dies, "died", "alive")).where(ended_at <= NOW),
            "male": rng.integers(0, 2, size),
            **dict.fromkeys(DESCRIBING, np.nan),
        }
    )


def verdict(rows):
    return judge_calibration("carm_n", with_outcomes(rows, carm_n(), NOW))


def everyone(rows, release):
    return performance(with_outcomes(rows, release, NOW)).iloc[0]


def test_deaths_that_are_known_sooner_do_not_inflate_the_ratio():
    rows = scores(days=35, per_day=2000)
    ended = rows.dropna(subset="outcome")
    assert (ended["outcome"] == "died").sum() / ended["risk"].sum() > 1.15
    assert everyone(rows, carm_n())["observed_over_expected"] == pytest.approx(1, abs=0.07)


def test_a_48_hour_score_is_judged_by_its_event_and_not_by_the_stays_outcome():
    events = ["pending", "death", "censored", "discharge", "ecmo_transfer", "unknown"]
    rows = scores(days=1, per_day=6).assign(event=events, outcome="died")
    found = with_outcomes(rows, dynamic_48h(), NOW)
    assert list(found["is_judged"]) == [False, True, True, True, True, False]
    assert list(found["died"]) == [False, True, False, False, False, False]


def test_a_subgroups_measures_are_those_of_its_own_rows():
    rows = scores()
    rows.loc[::5, ["risk", "linear_predictor"]] = np.nan
    rows = with_outcomes(rows, carm_n(), NOW)
    found = performance(rows).set_index(["subgroup_kind", "subgroup"]).loc["Sex", "male"]
    men = rows[rows["male"] == 1]
    judged = men[men["is_judged"]]
    assert found["share_scored"] == pytest.approx(men["risk"].count() / len(men))
    assert found["scores_judged"] + found["scores_waiting"] == men["risk"].count()
    assert found["expected_deaths"] == pytest.approx(judged["risk"].sum())
    assert found["auroc"] == pytest.approx(roc_auc_score(judged["died"], judged["risk"]))


def test_a_release_that_only_ranks_has_an_auroc_and_no_expected_deaths():
    found = everyone(scores().assign(risk=np.nan), carm_n())
    assert found["auroc"] > 0.7
    assert np.isnan(found["expected_deaths"])
    assert "observed_over_expected" not in found


def test_no_deaths_still_give_an_interval():
    found = everyone(scores(lambda risk, age: 0), carm_n())
    assert found["observed_over_expected_high"] == pytest.approx(
        -np.log(0.025) / found["expected_deaths"]
    )


@pytest.mark.parametrize(
    ("truth", "words"),
    [
        (lambda risk, age: 2 * risk, "too low"),
        (lambda risk, age: risk / 2, "too high"),
        (lambda risk, age: 0, "too high"),
        (lambda risk, age: expit(-1.25 + 0.4 * logit(risk)), "too extreme"),
    ],
)
def test_each_kind_of_miscalibration_is_named(truth, words):
    found = verdict(scores(truth))
    assert found.state == "miscalibrated"
    assert words in found.message


def test_one_bad_fortnight_is_not_sustained():
    found = verdict(scores(lambda risk, age: np.where((age > 32) & (age < 46), 5 * risk, risk)))
    assert found.figures["observed_over_expected_low"] > 1.25
    assert found.state == "no_alarm"


@pytest.mark.parametrize("per_day", [4, 40])
def test_calibrated_hospitals_raise_no_alarm(per_day):
    states = [verdict(scores(per_day=per_day, seed=seed)).state for seed in range(30)]
    assert set(states) == {"no_alarm"}


@pytest.mark.parametrize("rows", [scores(days=50), scores(per_day=1), scores()[:0]])
def test_too_few_weeks_or_deaths_are_not_called_calibrated(rows):
    assert verdict(rows).state == "too_little_data"


def test_risks_that_are_too_low_for_one_subgroup_raise_the_alarm():
    majority, minority = scores(per_day=200), scores(lambda risk, age: 3 * risk, per_day=10, seed=1)
    rows = pd.concat([majority.assign(male=1), minority.assign(male=0)], ignore_index=True)
    found = verdict(rows.assign(patient_id=rows.index))
    assert found.figures["observed_over_expected"] < 1.25
    assert (found.state, "(Sex: female)" in found.message) == ("miscalibrated", True)


def test_a_raised_alarm_stays_until_the_estimate_is_within_the_limits():
    borderline = with_outcomes(scores(), carm_n(), NOW)
    borderline["risk"] *= (
        judge_calibration("carm_n", borderline).figures["observed_over_expected"] / 1.3
    )
    figures = judge_calibration("carm_n", borderline).figures
    assert figures["observed_over_expected_low"] < 1.25 < figures["observed_over_expected"]
    assert judge_calibration("carm_n", borderline).state == "no_alarm"
    assert judge_calibration("carm_n", borderline, was_raised=True).state == "miscalibrated"
    assert (
        judge_calibration("carm_n", with_outcomes(scores(), carm_n(), NOW), True).state
        == "no_alarm"
    )


def held_out(seed, per_day=10):
    rows = scores(per_day=per_day, seed=1000 + seed).dropna(subset="outcome")
    return auroc(rows["outcome"] == "died", rows["risk"])


def discrimination(rows, *past, **options):
    return judge_discrimination("carm_n", with_outcomes(rows, carm_n(), NOW), *past, **options)


def blurred(risk, age):
    """As many deaths, of which the score foretells few."""
    return 0.25 * risk + 0.75 * risk.mean()


@pytest.mark.parametrize("gives_risks", [True, False])
def test_a_fall_in_discrimination_raises_the_alarm(gives_risks):
    rows = scores(blurred)
    found = discrimination(rows if gives_risks else rows.assign(risk=np.nan), held_out(0))
    days = rows["date"].between(found.figures["first_day"], found.figures["last_day"])
    judged = rows[days].dropna(subset="outcome")
    expected = roc_auc_score(judged["outcome"] == "died", judged["risk"])
    assert (found.state, found.figures["auroc"]) == ("fallen", pytest.approx(expected))


@pytest.mark.parametrize("per_day", [8, 40])
def test_a_stable_model_raises_no_alarm_on_discrimination(per_day):
    states = [
        discrimination(scores(per_day=per_day, seed=seed), held_out(seed)).state
        for seed in range(40)
    ]
    assert set(states) == {"no_alarm"}


def test_neither_a_small_fall_nor_one_bad_month_is_an_alarm():
    rows = scores(per_day=400)
    true = discrimination(rows, held_out(0)).figures["auroc"]
    assert discrimination(rows, Estimate(*[true + 0.04] * 3)).state == "no_alarm"
    spoilt = scores(lambda risk, age: np.where(age > 52, risk.mean(), risk), per_day=400)
    found = discrimination(spoilt, Estimate(true, true, true))
    assert (found.state, found.figures["auroc_high"] < true - 0.05) == ("no_alarm", True)
    assert discrimination(spoilt, Estimate(true, true, true), was_raised=True).state == "fallen"


def test_a_release_with_no_assessment_is_compared_with_its_own_first_months():
    rows = scores(blurred)
    months = [
        Month(date(2024, 11, 30), 30, Estimate(0.84, 0.78, 0.90)),
        Month(date(2024, 12, 31), 10, Estimate(0.76, 0.64, 0.88)),
        Month(date(2025, 4, 30), 90, Estimate(0.6, 0.55, 0.65)),
    ]
    found = discrimination(rows, None, months)
    assert (found.state, found.figures["reference_auroc"]) == ("fallen", pytest.approx(0.82))
    assert discrimination(rows, None, months[2:]).state == "too_little_data"
    assert discrimination(rows[:0], None, months).state == "too_little_data"
