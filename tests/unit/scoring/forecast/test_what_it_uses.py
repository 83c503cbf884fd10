"""Hospitals, holidays, planned admissions, risks and steady wards, each where it should count."""

from datetime import date, time

import numpy as np
import pandas as pd
import pytest

from orchestration.core.calendars import country_of, public_holidays
from orchestration.steps.forecasting.places import census_faults
from scoring.feeds.findings import Finding
from scoring.forecast.backtest import replay, summarise_discharges
from scoring.forecast.calendar import DAY, Calendar
from scoring.forecast.fit import fit
from scoring.forecast.predict import predict
from scoring.forecast.release import ForecastRelease
from scoring.forecast.selection import fit_and_test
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
TWO_HOSPITALS = {"A": "East", "B": "West"}


def in_a_day(column, census, **changes):
    release = ForecastRelease.model_validate(by_hand() | changes)
    rows = predict(release, census, ORIGINS[-1:]).beds.query("horizon_hours == 24")
    return dict(zip(rows["place"].replace("", "all"), rows[column], strict=True))


def booked(within_24, within_48, hospital="", as_of=NOW):
    return [
        {"as_of": as_of, "hospital": hospital, "horizon_hours": hours, "planned_arrivals": count}
        for hours, count in ((24, within_24), (48, within_48))
    ]


def test_each_hospital_totals_its_own_wards():
    census = twenty_in_and_five_a_day(hospitals=TWO_HOSPITALS)
    expected = {"A": 9.2, "B": 3.8, "East": 9.2, "West": 3.8, "all": 13}
    assert in_a_day("expected_occupied", census) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("hospitals", "on_b", "in_all"),
    [({"A": "East", "B": "East"}, 0, 20), (TWO_HOSPITALS, 3.8, 23.8)],
)
def test_a_steady_ward_keeps_its_count_and_the_wards_still_add_up(hospitals, on_b, in_all):
    census, steady = twenty_in_and_five_a_day(hospitals=hospitals), [(24, "A", 4.0)]
    occupied = in_a_day("expected_occupied", census, steady_wards=steady)
    assert (occupied["A"], occupied["B"], occupied["all"]) == pytest.approx((20, on_b, in_all))
    # 20 ± 1.28 × 2, in whole beds.
    assert in_a_day("occupied_high", census, steady_wards=steady)["A"] == 22


def test_a_ward_that_is_always_full_is_held_steady_and_no_ward_is_left_worse():
    changes = pd.date_range(end=NOW + 5 * DAY, periods=70, freq="71h", unit="us")
    beds = [
        pd.DataFrame({"admitted_at": changes[:-1], "ended_at": changes[1:]}) - bed * DAY / 2
        for bed in range(6)
    ]
    full = pd.concat(beds, ignore_index=True).assign(ward="ICU", outcome="alive")
    stays = pd.concat([STAYS, full.assign(admission_id="F" + full.index.astype(str))])
    tested = fit_and_test(census_of(as_known_at(stays, NOW)), ORIGINS, None, is_synthetic=False)
    assert {(24, "ICU"), (48, "ICU")} <= {entry[:2] for entry in tested.release.steady_wards}
    wards = tested.beds[tested.beds["level"] == "ward"]
    assert (wards["mean_absolute_error"] <= wards["error_same_as_today"]).all()
    assert (wards.loc[wards["place"] == "ICU", "error_of_model"] > 0).all()
    assert "model" in set(wards["method"])


@pytest.mark.parametrize(
    ("bookings", "weight", "arrivals"),
    [
        # Two of the five daily arrivals are usually planned.
        (booked(9, 9), None, 12),
        (booked(1, 3), None, 5),
        (booked(1, 3), 1.0, 4),
        (booked(10, 10), 0.5, 9),
        ([], 1.0, 5),
    ],
)
def test_only_planned_admissions_beyond_the_usual_add_arrivals(bookings, weight, arrivals):
    learnt = {"per_arrival": (0.4,) * 7, "first_wards": (1.0, 0.0), "weight": weight}
    census = twenty_in_and_five_a_day(bookings=bookings)
    assert in_a_day("expected_arrivals", census, bookings=learnt)["all"] == pytest.approx(arrivals)


def test_planned_patients_go_to_their_own_hospital_even_on_a_steady_ward():
    learnt = {"per_arrival": (0.4,) * 7, "first_wards": (0.5, 0.5), "weight": None}
    census = twenty_in_and_five_a_day(bookings=booked(7, 7, "West"), hospitals=TWO_HOSPITALS)
    occupied = in_a_day("expected_occupied", census, bookings=learnt, steady_wards=[(24, "B", 1.0)])
    assert (occupied["East"], occupied["West"]) == pytest.approx((9.2, 7 - 1))


@pytest.mark.parametrize(("they_come", "weight"), [(True, 1), (False, 0)])
def test_a_fit_learns_whether_planned_patients_come(they_come, weight):
    counts = np.random.default_rng(2).integers(1, 20, len(ORIGINS))
    lists = [row for day, n in zip(ORIGINS, counts, strict=True) for row in booked(n, n, as_of=day)]
    came = pd.DataFrame({"admitted_at": ORIGINS.repeat(counts) + DAY / 12, "ward": "North"})
    came = came.assign(
        admission_id="P" + came.index.astype(str), ended_at=came["admitted_at"] + DAY
    )
    stays = pd.concat([STAYS, came]) if they_come else STAYS
    release = fit(census_of(as_known_at(stays, NOW), bookings=lists), ORIGINS)
    assert release.bookings.weight == pytest.approx(weight, abs=0.2)


def test_holidays_come_from_the_setting_or_the_zones_country():
    assert [country_of(zone) for zone in ("Europe/Vienna", "UTC")] == ["AT", "none"]
    easter_monday = date(2025, 4, 21)
    assert easter_monday in public_holidays("GB-ENG", [2025])
    assert easter_monday not in public_holidays("GB-SCT", [2025])
    assert not public_holidays("none", [2025])
    with pytest.raises(ValueError, match="ISO 3166"):
        public_holidays("GB-London", [2025])


@pytest.mark.parametrize(("hour", "weekdays"), [(7, [0, 6]), (22, [5, 1])])
def test_a_holiday_is_a_sunday_for_the_forecast_that_covers_its_daytime(hour, weekdays):
    calendar = Calendar("UTC", time(hour), frozenset([date(2025, 6, 3)]))
    assert calendar.weekdays(pd.DatetimeIndex([NOW.replace(hour=hour)])).tolist() == [weekdays]


@pytest.mark.parametrize(("past_ones_were_quiet", "arrivals"), [(True, 8), (False, 20)])
def test_a_holiday_is_quiet_unless_the_sites_own_were_not(past_ones_were_quiet, arrivals):
    holidays = [date(2025, 4, 18), date(2025, 4, 21), date(2025, 5, 5), NOW.date()]
    day = STAYS["admitted_at"] - pd.Timedelta(hours=7)
    is_quiet = (day.dt.day_of_week == 6) | (day.dt.date.isin(holidays) & past_ones_were_quiet)
    stays = STAYS[~is_quiet | (STAYS.index % 5 < 2)]
    census = census_of(as_known_at(stays, NOW), holidays=holidays)
    row = hospital(predict(fit(census, ORIGINS), census, ORIGINS[-1:]).beds, 24)
    assert row["expected_arrivals"] == pytest.approx(arrivals, rel=0.25)


def with_risks(of_the_dying, of_the_rest):
    days = STAYS.merge(pd.DataFrame({"prediction_time": ORIGINS[-60:]}), "cross")
    days = days[days["prediction_time"].between(days["admitted_at"], days["ended_at"])]
    dies = (days["outcome"] == "died") & (days["ended_at"] <= days["prediction_time"] + 2 * DAY)
    risks = days.assign(risk=np.where(dies, of_the_dying, of_the_rest))
    return census_of(as_known_at(STAYS, NOW), risks=risks)


@pytest.mark.parametrize(
    ("of_the_dying", "of_the_rest", "is_used"),
    [(0.6, 0.013, True), (0.01, 0.034, False), (0.25, 0.002, False)],
)
def test_risks_give_the_deaths_only_if_they_rank_better_and_add_up(
    of_the_dying, of_the_rest, is_used
):
    census = with_risks(of_the_dying, of_the_rest)
    release = fit_and_test(census, ORIGINS, "risks", is_synthetic=False).release
    assert (release.risk_release_id == "risks") == is_used


def test_risks_in_use_replace_the_forecasts_own_chance_where_there_is_one():
    risks = [{"admission_id": "0", "prediction_time": NOW, "risk": 0.64}]
    risks += [{"admission_id": "1", "prediction_time": NOW - DAY, "risk": 0.9}]
    risks += [{"admission_id": "1", "prediction_time": NOW, "risk": None}]
    census = twenty_in_and_five_a_day(risks=risks)
    assert in_a_day("expected_deaths", census)["all"] == pytest.approx(2)
    # 0.4 on each of two days makes 0.64.
    deaths = in_a_day("expected_deaths", census, risk_release_id="risks")["all"]
    assert deaths == pytest.approx(19 * 0.1 + 0.4)


def test_the_chances_of_discharge_are_calibrated_in_the_backtest():
    slow = memoryless_stays(NOW, days=200, per_day=8, mean_days=15, seed=3, deaths=0)
    slow = slow.assign(admission_id="S" + slow["admission_id"], ward="Slow")
    patients = replay(census_of(as_known_at(pd.concat([STAYS, slow]), NOW)), ORIGINS).patients
    chances = patients.groupby("ward")["discharge_chance_48h"].mean()
    assert chances["Slow"] == pytest.approx(1 - np.exp(-2 / 15), abs=0.02)
    assert chances["North"] == pytest.approx(0.9 * (1 - np.exp(-2 / 5)), abs=0.02)
    everyone, *bands = summarise_discharges(patients).query("horizon_hours == 48").itertuples()
    assert everyone.observed_discharges == sum(band.observed_discharges for band in bands)
    assert everyone.patient_days == len(patients)
    assert everyone.expected_discharges == pytest.approx(everyone.observed_discharges, rel=0.08)


@pytest.mark.parametrize(
    ("place", "changes", "withheld"),
    [
        ("", {}, {"", "East", "West", "A", "B", "C"}),
        ("", {"confined_to": ("hospital:West",)}, {"", "West", "C"}),
        ("ward:A", {}, {"", "East", "A"}),
        ("ward:A", {"ended": 9}, set()),
        ("ward:A", {"acceptance_id": 1}, set()),
        ("ward:A", {"feed": "sodium"}, set()),
    ],
)
def test_a_fault_in_movements_withholds_its_place_and_the_totals(place, changes, withheld):
    rows = [("site", "", ""), ("hospital", "East", "East"), ("hospital", "West", "West")]
    rows += [("ward", "A", "East"), ("ward", "B", "East"), ("ward", "C", "West")]
    places = pd.DataFrame(rows, columns=["level", "place", "hospital"])
    finding = {"check_name": "patients_moving", "feed": "discharges", "place": place}
    finding |= {"confined_to": (), "began": 1, "noticed": 2, "withholds": False}
    reasons = census_faults(places, [Finding(**finding | changes, usual=1, spread=1, seen=0)])
    assert set(places.loc[reasons.notna(), "place"]) == withheld
