"""Arrivals and transfers, from the site's recent history."""

from datetime import date

import numpy as np
import pandas as pd

from scoring.estimators.design import Floats, Ints
from scoring.forecast.calendar import DAY, Calendar
from scoring.forecast.census import Census
from scoring.forecast.departures import rounded
from scoring.forecast.release import Flows

LEVEL_DAYS = 56
_LEVEL_HALF_LIFE_DAYS = 14
_WARDS_HALF_LIFE_DAYS = 21
# The priors' weights: with this many arrivals, a weekday's or ward's own data counts for half.
_PRIOR_WEEKDAY_ARRIVALS, _PRIOR_WARD_ARRIVALS = 200, 20


def weekday_factors(daily_arrivals: Ints, weekdays: Ints) -> list[float]:
    """Return each weekday's arrivals relative to the mean, shrunk towards 1 for sampling noise."""
    days = np.bincount(weekdays, minlength=7)
    usual = max(daily_arrivals.mean(), 1 / len(daily_arrivals))
    excess = np.bincount(weekdays, daily_arrivals, 7) / days / usual - 1
    by_chance = 6 / max((days * usual * excess**2).sum(), 6)
    return rounded(np.maximum(1 + (1 - by_chance) * excess, 0.01))


def arrival_levels(
    census: Census, times: pd.DatetimeIndex, calendar: Calendar, factors: Floats, first_day: date
) -> Floats:
    """Estimate the mean daily arrivals at each time, from the days after `first_day`."""
    ages, since = np.arange(LEVEL_DAYS + 1), pd.Timestamp(first_day) + DAY
    edges = times.to_numpy()[:, None] - ages * DAY.to_numpy()
    counts = -np.diff(census.admitted_by(edges))
    weights = 0.5 ** (ages[1:] / _LEVEL_HALF_LIFE_DAYS) * (edges[:, 1:] >= since.to_numpy())
    usual = (weights * factors[calendar.weekdays(times, -ages[1:])]).sum(axis=1)
    return np.divide(
        (weights * counts).sum(axis=1), usual, out=np.zeros(len(times)), where=usual > 0
    )


def fit_flows(
    inpatients: pd.DataFrame, arrivals: pd.DataFrame, hours: int, weekdays: Ints, wards: pd.Index
) -> Flows:
    """Fit to frames from `Census.with_outcomes`. Recent days weigh more, as wards change use."""
    recency = 0.5 ** (np.arange(len(weekdays))[::-1] / _WARDS_HALF_LIFE_DAYS)
    later = f"ward_{hours}"

    def by_ward(rows: pd.DataFrame, column: str = "ward") -> Floats:
        places = wards.get_indexer(rows[column])
        return np.bincount(places, recency[rows["origin"]], len(wards)).astype(float)

    def weekly_shares(rows: pd.DataFrame, column: str) -> tuple:
        weekday = weekdays[rows["origin"]]
        counts = np.array([by_ward(rows[weekday == day], column) for day in range(7)])
        counts += _PRIOR_WEEKDAY_ARRIVALS * as_shares(counts.sum(axis=0))
        return rounded(as_shares(counts))

    def share_of_arrivals(outcome: str) -> tuple:
        some, every = by_ward(arrivals[arrivals[f"{outcome}_{hours}"]]), by_ward(arrivals)
        usual = some.sum() / every.sum() if len(arrivals) else 0.0
        return rounded((some + _PRIOR_WARD_ARRIVALS * usual) / (every + _PRIOR_WARD_ARRIVALS))

    staying = inpatients.dropna(subset=later)
    source, target = (wards.get_indexer(staying[column]) for column in ("ward", later))
    moves = pd.Series(recency[staying["origin"]]).groupby([source, target]).sum()
    # A prior of one patient who stays keeps a single move from giving a share of 1.
    shares = moves / (moves.groupby(level=0).transform("sum") + 1)
    return Flows(
        first_wards=weekly_shares(arrivals, "ward"),
        later_wards=weekly_shares(arrivals.dropna(subset=later), later),
        arrivals_discharged=share_of_arrivals("discharged"),
        arrivals_died=share_of_arrivals("died"),
        transfers=tuple(
            (int(start), int(end), share)
            for (start, end), share in zip(shares.index, rounded(shares.to_numpy()), strict=True)
            if start != end
        ),
    )


def transfer_matrix(flows: Flows, size: int) -> Floats:
    """Return the shares moving from row to column. Wards unknown to the release keep everyone."""
    matrix = np.zeros((size, size))
    for source, target, share in flows.transfers:
        matrix[source, target] = share
    return matrix + np.diag(1 - matrix.sum(axis=1))


def as_shares(counts: Floats) -> Floats:
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0)
