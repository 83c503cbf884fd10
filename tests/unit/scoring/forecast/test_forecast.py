from datetime import datetime
from math import exp, sqrt
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pydantic import ValidationError

from scoring.estimators.errors import TooFewRowsError
from scoring.forecast import backtest
from scoring.forecast import predict as predicting
from scoring.forecast.backtest import summarise
from scoring.forecast.calendar import DAY, Calendar, daily_origins
from scoring.forecast.fit import fit
from scoring.forecast.predict import chance_over
from scoring.forecast.release import ForecastRelease
from tests.unit.scoring.forecast.hospitals import (
    NOW,
    ORIGINS,
    as_known_at,
    by_hand,
    census_of,
    hospital,
    memoryless_stays,
    twenty_in_and_five_a_day,
)

STAYS = memoryless_stays(NOW, days=200, per_day=20, mean_days=5, seed=1)


@pytest.fixture(scope="module")
def census():
    return census_of(as_known_at(STAYS, NOW))


@pytest.fixture(scope="module")
def release(census):
    return fit(census, ORIGINS)


def predict(*arguments):
    return predicting.predict(*arguments).beds


def replay(*arguments, **options):
    return backtest.replay(*arguments, **options).beds


def test_a_forecast_worked_by_hand():
    release = ForecastRelease.model_validate(by_hand())
    forecast = predicting.predict(release, twenty_in_and_five_a_day(), ORIGINS[-1:])
    rows, patient = forecast.beds, forecast.patients.iloc[0]
    assert patient["discharge_chance_24h"] == pytest.approx(0.45)
    assert patient["discharge_chance_48h"] == pytest.approx(0.45 + 0.45 * 0.45)

    # Of 20, 2 die, 9 go home and 9 stay. Of 5 arrivals, 1 goes home.
    variance = 2 * (20 * 0.45 * 0.55 + 4)
    assert hospital(rows, 24).iloc[4:].to_dict() == pytest.approx(
        {
            "occupied_now": 20,
            "expected_arrivals": 5,
            "expected_discharges": 10,
            "expected_deaths": 2,
            "expected_occupied": 13,
            "extra_planned": 0,
            "method": "model",
            "variance": variance,
            "horizon_hours": 24,
            "expected_net_transfers": 0,
            "occupied_low": 8,  # 13 ± 5.4
            "occupied_high": 18,
        }
    )
    assert hospital(rows, 48)["expected_occupied"] == pytest.approx(20 * 0.45**2 + 8)
    wards = rows[(rows["level"] == "ward") & (rows["horizon_hours"] == 24)]
    assert wards["expected_occupied"].tolist() == pytest.approx([7.2 + 2, 1.8 + 2])
    assert wards["expected_net_transfers"].tolist() == pytest.approx([-3.8, 3.8])
    assert wards["variance"].tolist() == pytest.approx([7.2 * 0.64 + 2, 1.8 * 0.91 + 2])
    chance = chance_over(rows, pd.Series(15, rows.index))[hospital(rows, 24).name]
    assert chance == pytest.approx(1 - NormalDist(13, sqrt(variance)).cdf(15.5))


@pytest.mark.parametrize("days", [1, 2])
def test_a_fit_recovers_what_queueing_theory_gives(census, release, days):
    row = hospital(predict(release, census, ORIGINS[-1:]), 24 * days)
    stays = exp(-days / 5)
    occupied = row["occupied_now"] * stays + 20 * 5 * (1 - stays)
    left = row["occupied_now"] + 20 * days - occupied
    assert row["expected_occupied"] == pytest.approx(occupied, rel=0.04)
    assert row["expected_arrivals"] == pytest.approx(20 * days, rel=0.1)
    assert row["expected_deaths"] == pytest.approx(0.1 * left, rel=0.35)
    variance = row["occupied_now"] * stays * (1 - stays) + 20 * 5 * (1 - stays)
    assert row["variance"] == pytest.approx(variance, rel=0.35)


def test_wards_add_up_to_the_hospital(census, release):
    rows = predict(release, census, ORIGINS[-1:]).filter(regex="^(level|expected|horizon)")
    totals = rows.groupby(["level", "horizon_hours"]).sum()
    for level in ("ward", "hospital"):
        assert_frame_equal(totals.loc[level], totals.loc["site"], atol=1e-3)


def test_the_backtest_equals_forecasts_made_with_the_future_deleted(census):
    plans = STAYS.assign(expected_discharge_at=STAYS["ended_at"]).merge(
        pd.DataFrame({"as_of": ORIGINS[-30:]}), "cross"
    )
    states = STAYS.assign(prediction_time=STAYS["ended_at"] - DAY / 4, news2=0.0, on_oxygen=0.0)
    stays = STAYS.assign(end_of_life_at=(STAYS["ended_at"] - DAY).where(STAYS["outcome"] == "died"))

    def known_at(time):
        known = as_known_at(stays, time)
        known["end_of_life_at"] = known["end_of_life_at"].where(known["end_of_life_at"] <= time)
        return census_of(
            known, states[states["prediction_time"] <= time], plans[plans["as_of"] <= time]
        )

    replayed = replay(known_at(NOW), ORIGINS, days=5)
    then = fit(known_at(ORIGINS[-7]), ORIGINS[:-6])
    assert then.departures[0].planned_discharge
    for origin, time in enumerate(ORIGINS[-7:-2]):
        live = predict(then, known_at(time), pd.DatetimeIndex([time])).drop(columns="origin")
        tested = replayed[replayed["origin"] == len(ORIGINS) - 7 + origin].reset_index(drop=True)
        assert_frame_equal(tested[live.columns], live)


def test_the_backtest_is_judged_against_a_plain_count(census):
    replayed = replay(census, ORIGINS, days=10)

    def count(time):
        return ((STAYS["admitted_at"] <= time) & (STAYS["ended_at"] > time)).sum()

    actual, today, last_week = (
        np.array([count(time + days * DAY) for time in ORIGINS[-12:-2]]) for days in (2, 0, -5)
    )
    rows = hospital(replayed, 48)
    summary = hospital(summarise(replayed), 48)
    assert summary["days_tested"] == 10
    assert summary["error_same_as_today"] == pytest.approx(abs(today - actual).mean())
    assert summary["error_same_as_last_week"] == pytest.approx(abs(last_week - actual).mean())
    assert summary["mean_absolute_error"] == pytest.approx(
        abs(rows["expected_occupied"] - actual).mean()
    )
    held = (rows["occupied_low"] <= actual) & (actual <= rows["occupied_high"])
    assert summary["interval_coverage"] == held.mean()


def test_intervals_hold_the_truth_four_days_in_five():
    origins = daily_origins(NOW, 560, "UTC")
    census = census_of(as_known_at(memoryless_stays(NOW, 600, 10, 5, seed=2), NOW))
    summary = summarise(replay(census, origins, days=420, refit_days=60))
    whole = summary[summary["level"] == "site"]
    assert whole["interval_coverage"].between(0.75, 0.85).all()
    assert (whole["mean_absolute_error"] < whole["error_same_as_today"]).all()


def test_discharge_dates_count_once_runs_have_recorded_enough(census):
    def with_plans(days):
        plans = STAYS.assign(expected_discharge_at=STAYS["ended_at"])
        return census_of(census.spells, plans=plans.merge(pd.DataFrame({"as_of": days}), "cross"))

    assert fit(with_plans(ORIGINS[-5:]), ORIGINS).departures[0].planned_discharge is None
    planned = with_plans(ORIGINS[-30:])
    release = fit(planned, ORIGINS)
    informed, plain = (hospital(predict(release, c, ORIGINS[-1:]), 24) for c in (planned, census))
    assert informed["variance"] < 0.7 * plain["variance"]
    # A feed that stops must not read as "nobody is due to leave".
    unplanned = hospital(predict(fit(census, ORIGINS), census, ORIGINS[-1:]), 24)
    assert plain["expected_discharges"] == pytest.approx(unplanned["expected_discharges"])


def test_an_extract_that_starts_with_old_stays_has_only_its_own_history():
    known = as_known_at(STAYS, NOW)
    extract = known[~(known["ended_at"] < NOW - 20 * DAY)]
    stray = known[known["ended_at"] < NOW - 100 * DAY].nlargest(1, "ended_at")
    with pytest.raises(TooFewRowsError, match=r"needs 28 days .* there are 1[78] and"):
        fit(census_of(pd.concat([extract, stray])), ORIGINS)


@pytest.mark.parametrize("stays", [STAYS[:0], STAYS[:90]])
def test_too_few_stays_give_no_forecast(stays):
    with pytest.raises(TooFewRowsError, match="100 ended stays"):
        fit(census_of(as_known_at(stays, NOW)), ORIGINS)


def test_a_site_with_no_wards_and_no_deaths_gets_a_forecast():
    census = census_of(as_known_at(STAYS.assign(ward=None, outcome="alive"), NOW))
    row = hospital(predict(fit(census, ORIGINS), census, ORIGINS[-1:]), 24)
    assert row["expected_deaths"] < 0.01
    assert row["expected_discharges"] == pytest.approx(20, rel=0.25)


def test_a_release_is_named_by_its_content_whatever_the_order_of_rows(census, release):
    shuffled = census_of(census.spells.sample(frac=1, random_state=1))
    assert fit(shuffled, ORIGINS).release_id == release.release_id
    assert ForecastRelease.model_validate_json(release.model_dump_json()) == release
    assert fit(census, ORIGINS[:-1]).release_id != release.release_id


@pytest.mark.parametrize(
    "damage", [{"wards": ("A",)}, {"ward_turnover": (0.0, float("nan"))}, {"surplus": 1}]
)
def test_a_damaged_release_is_refused(damage):
    with pytest.raises(ValidationError):
        ForecastRelease.model_validate(by_hand() | damage)


def test_origins_keep_the_local_time_and_prefer_a_run_near_it():
    runs = [datetime(2025, 3, 29, 0, 10), datetime(2025, 3, 30, 12)]
    origins = daily_origins(datetime(2025, 3, 31, 22, 55), 4, "Europe/London", runs)
    assert list(origins.strftime("%d %H:%M")) == [
        *("27 23:55", "29 00:10", "29 23:55", "30 22:55", "31 22:55")
    ]
    days = Calendar("Europe/London", datetime(2025, 1, 1, 23, 55).time()).days(origins)
    assert list(days.day) == [27, 28, 29, 30, 31]
