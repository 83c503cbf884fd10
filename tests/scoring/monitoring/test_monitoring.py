from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from scoring.monitoring.alarm import judge
from scoring.monitoring.outcomes import with_outcomes
from scoring.monitoring.performance import performance
from tests.scoring.invented_releases import carm_n, dynamic_48h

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
    return judge("carm_n", with_outcomes(rows, carm_n(), NOW))


def everyone(rows, release):
    return performance(with_outcomes(rows, release, NOW)).iloc[0]


def test_deaths_that_are_known_sooner_do_not_inflate_the_ratio():
    rows = scores(days=35, per_day=2000)
    ended = rows.dropna(subset="outcome")
    assert (ended["outcome"] == "died").sum() / ended["risk"].sum() > 1.15
    assert everyone(rows, carm_n())["observed_over_expected"] == pytest.approx(1, abs=0.07)


def test_a_48_hour_score_waits_for_its_horizon_even_after_a_death():
    cases = [  # hours since the score, hours from it to the end, outcome: judged, died
        (47, 1, "died", False, False),
        (48, 48, "died", True, True),
        (60, 49, "died", True, False),
        (60, np.nan, None, True, False),
        (60, 10, "ecmo_transfer", True, False),
        (60, 10, "unknown", False, False),
        (60, 55, "unknown", True, False),
    ]
    rows = pd.DataFrame(cases, columns=["ago", "to_end", "outcome", "judged", "dead"])
    made_at = NOW - pd.to_timedelta(rows["ago"], "h")
    rows = rows.assign(
        prediction_time=made_at,
        ended_at=made_at + pd.to_timedelta(rows["to_end"], "h"),
        linear_predictor=0.0,
    )
    found = with_outcomes(rows, dynamic_48h(), NOW)
    assert list(found["is_judged"]) == list(rows["judged"])
    assert list(found["died"]) == list(rows["dead"])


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
