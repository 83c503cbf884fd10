"""Fitting a bed forecast to the days before a time."""

from dataclasses import replace
from datetime import time

import numpy as np
import pandas as pd
from scipy.special import xlogy
from threadpoolctl import threadpool_limits

from scoring.estimators.errors import TooFewRowsError
from scoring.forecast.bookings import fit_bookings
from scoring.forecast.calendar import DAY, Calendar, local_times
from scoring.forecast.census import Census
from scoring.forecast.departures import designs, fit_departures, rounded, ward_turnover
from scoring.forecast.flows import arrival_levels, fit_flows, weekday_factors
from scoring.forecast.places import KEY, Places
from scoring.forecast.predict import predict
from scoring.forecast.release import FORMAT_VERSION, HORIZONS, ForecastRelease
from scoring.release import TrainingWindow

TRAINING_DAYS = 140
FEWEST_DAYS, FEWEST_DEPARTURES = 28, 100
# The level of arrivals needs a week behind it before its errors are typical.
_WARM_UP_DAYS = 7
_PRIOR_DAYS = 10
# The errors are in-sample, with one parameter for each weekday.
_PARAMETERS = 7


# On matrices this narrow, more threads only wait for each other.
@threadpool_limits.wrap(1)
def fit(
    census: Census, origins: pd.DatetimeIndex, *, is_synthetic: bool = False
) -> ForecastRelease:
    """Fit to what was known at the last of `origins`, or raise `TooFewRowsError`."""
    local = local_times(origins[-1:], census.timezone)[0]
    times = _training_times(census, origins)
    inpatients = census.with_outcomes(census.inpatients(times), times)
    arrivals = [census.with_outcomes(census.arrivals(times, hours), times) for hours in HORIZONS]
    seen = (
        set(rows[column].dropna().unique())
        for hours, new in zip(HORIZONS, arrivals, strict=True)
        for rows in (inpatients, new)
        for column in ("ward", f"ward_{hours}")
    )
    wards = pd.Index(sorted(set().union(*seen)), dtype="str")
    turnover = ward_turnover(inpatients, wards)
    ward_days = inpatients.groupby("ward")["origin"].nunique().reindex(wards, fill_value=0)
    daily_arrivals = np.bincount(arrivals[0]["origin"], minlength=len(times))
    daily_discharges = np.bincount(inpatients["origin"], inpatients["discharged_24"], len(times))
    calendar = Calendar(census.timezone, time(local.hour, local.minute), census.holidays)
    are_sundays = _holidays_are_sundays(calendar, times, daily_arrivals, daily_discharges)
    calendar = calendar if are_sundays else replace(calendar, holidays=frozenset())
    days, weekdays = calendar.days(times), calendar.weekdays(times)
    today = weekdays[:, 0]
    factors = np.array(weekday_factors(daily_arrivals, today))
    usual = arrival_levels(census, times, calendar, factors, days[0].date()) * factors[today]
    draft = ForecastRelease.model_validate(
        {
            "format_version": FORMAT_VERSION,
            "origin": "demo" if is_synthetic else "fitted",
            "training_window": TrainingWindow(start=days[0].date(), end=days[-1].date()),
            "time_of_day": calendar.time_of_day,
            "holidays_are_sundays": are_sundays,
            "wards": wards.tolist(),
            "ward_days": ward_days.tolist(),
            "ward_turnover": turnover.tolist(),
            "arrivals_by_weekday": factors.tolist(),
            "departures": list(fit_departures(inpatients, designs(inpatients, weekdays, turnover))),
            "flows": [
                fit_flows(inpatients, new, hours, today, wards)
                for hours, new in zip(HORIZONS, arrivals, strict=True)
            ],
            "bookings": fit_bookings(census, times, arrivals[0], usual, today, wards),
        }
    )
    return draft.model_copy(update={"dispersion": _dispersion(draft, census, times)})


def occupied_after(
    census: Census, times: pd.DatetimeIndex, forecast: pd.DataFrame, shift_days: int = 0
) -> np.ndarray:
    """Return the actual inpatients at each row's horizon, shifted by `shift_days`."""
    actual = np.zeros(len(forecast))
    for hours in HORIZONS:
        is_due = (forecast["horizon_hours"] == hours).to_numpy()
        rows = forecast[is_due]
        counts = census.occupancy(times + pd.Timedelta(days=shift_days, hours=hours))
        places = Places(counts.columns, census.hospitals)
        names, wanted = (pd.MultiIndex.from_frame(each[KEY[1:]]) for each in (places.names, rows))
        totals = counts.to_numpy() @ places.totals
        actual[is_due] = totals[rows["origin"].to_numpy(), names.get_indexer(wanted)]
    return actual


def _holidays_are_sundays(calendar: Calendar, times: pd.DatetimeIndex, *daily: np.ndarray) -> bool:
    """True unless the site's past holidays were more like the weekdays that they fell on."""
    like, own = (
        each.weekdays(times)[:, 0] for each in (calendar, replace(calendar, holidays=frozenset()))
    )
    is_holiday, evidence = like != own, 0.0
    for counts in daily:
        ordinary = own[~is_holiday]
        means = (np.bincount(ordinary, counts[~is_holiday], 7) + 0.5) / (
            np.bincount(ordinary, minlength=7).clip(min=1)
        )
        # The log of the ratio of two Poisson likelihoods.
        evidence += (xlogy(counts, means[like] / means[own]) - means[like] + means[own]).sum()
    return bool(evidence >= 0)


def _training_times(census: Census, origins: pd.DatetimeIndex) -> pd.DatetimeIndex:
    now = origins[-1]
    ended = census.spells.drop_duplicates("admission_id")["ended_at"]
    ended = ended[(ended > origins[0]) & (ended <= now)]
    # An extract can hold stays that began long before it does, so its history starts with its
    # departures. The first few may be outliers.
    starts = ended.quantile(0.01, interpolation="lower") if len(ended) else now
    times = origins[(origins >= starts) & (origins + 2 * DAY <= now)]
    if len(times) < FEWEST_DAYS or len(ended) < FEWEST_DEPARTURES:
        raise TooFewRowsError(
            f"A forecast needs {FEWEST_DAYS} days of history and {FEWEST_DEPARTURES} ended stays "
            f"from the last {TRAINING_DAYS} days, and there are {len(times)} and {len(ended)}. "
            "It will start by itself, or sooner if you load earlier admissions."
        )
    return times


def _dispersion(release: ForecastRelease, census: Census, times: pd.DatetimeIndex) -> tuple:
    times = times[_WARM_UP_DAYS:]
    rows = predict(release, census, times).beds
    optimism = (len(times) + _PARAMETERS) / (len(times) - _PARAMETERS)
    rows["error"] = (
        optimism * (rows["expected_occupied"] - occupied_after(census, times, rows)) ** 2
    )
    means = rows.groupby(KEY)[["error", "variance"]].mean()
    ratio = (means["error"] / means["variance"].where(means["variance"] > 0)).fillna(1)
    shrunk = (len(times) * ratio + _PRIOR_DAYS) / (len(times) + _PRIOR_DAYS)
    return tuple((*key, rounded(each)) for key, each in shrunk.items())
