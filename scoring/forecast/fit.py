"""Fitting a bed forecast to the days before a time."""

from datetime import time

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scoring.estimators.errors import TooFewRowsError
from scoring.forecast.census import DAY, NO_WARD, Census, days_of, local_times
from scoring.forecast.departures import fit_departures, rounded, terms, ward_turnover
from scoring.forecast.flows import fit_flows, weekday_factors
from scoring.forecast.predict import predict
from scoring.forecast.release import HORIZONS, Dispersion, ForecastRelease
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
    time_of_day = time(local.hour, local.minute)
    times = _training_times(census, origins)
    days = days_of(times, census.timezone, time_of_day)
    weekdays = days.day_of_week.to_numpy()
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
    independent = Dispersion(hospital=1.0, wards=(1.0,) * len(wards))
    draft = ForecastRelease.model_validate(
        {
            "format_version": 1,
            "origin": "demo" if is_synthetic else "fitted",
            "training_window": TrainingWindow(start=days[0].date(), end=days[-1].date()),
            "time_of_day": time_of_day,
            "wards": wards.tolist(),
            "ward_days": ward_days.tolist(),
            "ward_turnover": turnover.tolist(),
            "arrivals_by_weekday": weekday_factors(daily_arrivals, weekdays),
            "departures": list(fit_departures(inpatients, terms(inpatients, weekdays, turnover))),
            "flows": [
                fit_flows(inpatients, new, hours, weekdays, wards)
                for hours, new in zip(HORIZONS, arrivals, strict=True)
            ],
            "dispersion": (independent, independent),
        }
    )
    dispersion = _dispersion(draft, census, times[_WARM_UP_DAYS:])
    return ForecastRelease.model_validate(dict(draft) | {"dispersion": dispersion})


def occupied_after(
    census: Census, times: pd.DatetimeIndex, forecast: pd.DataFrame, shift_days: int = 0
) -> np.ndarray:
    """Return the actual inpatients at each row's horizon, shifted by `shift_days`."""
    actual = np.zeros(len(forecast))
    for hours in HORIZONS:
        is_due = (forecast["horizon_hours"] == hours).to_numpy()
        rows = forecast[is_due]
        counts = census.occupancy(times + pd.Timedelta(days=shift_days, hours=hours))
        origin = rows["origin"].to_numpy()
        on_ward = counts.to_numpy()[origin, counts.columns.get_indexer(rows["ward"])]
        in_all = counts.to_numpy().sum(axis=1)[origin]
        actual[is_due] = np.where(rows["is_whole_hospital"], in_all, on_ward)
    return actual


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


def _dispersion(
    release: ForecastRelease, census: Census, times: pd.DatetimeIndex
) -> list[Dispersion]:
    rows = predict(release, census, times)
    optimism = (len(times) + _PARAMETERS) / (len(times) - _PARAMETERS)
    rows["error"] = (
        optimism * (rows["expected_occupied"] - occupied_after(census, times, rows)) ** 2
    )
    found = []
    for _, horizon in rows.groupby("horizon_hours"):
        means = horizon.groupby(["is_whole_hospital", "ward"])[["error", "variance"]].mean()
        ratio = (means["error"] / means["variance"].where(means["variance"] > 0)).fillna(1)
        shrunk = (len(times) * ratio + _PRIOR_DAYS) / (len(times) + _PRIOR_DAYS)
        *wards, hospital = rounded(
            shrunk[[*((False, ward) for ward in release.wards), (True, NO_WARD)]].to_numpy()
        )
        found.append(Dispersion(hospital=hospital, wards=tuple(wards)))
    return found
