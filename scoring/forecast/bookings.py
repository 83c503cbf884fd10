"""Planned admissions. The usual ones are already in the level of arrivals, so only more or fewer
than usual change the forecast."""

import numpy as np
import pandas as pd

from scoring.estimators.design import Floats, Ints
from scoring.forecast.census import Census
from scoring.forecast.departures import rounded
from scoring.forecast.flows import as_shares
from scoring.forecast.places import Places
from scoring.forecast.release import HORIZONS, Bookings

_FEWEST_DAYS = 14
# The prior on the weight has a mean of 1.
_PRIOR_DEVIATION = 0.5
# Other arrivals count a little, so that a hospital with no elective stays still has wards for them.
_OTHER_ARRIVAL = 0.001


def fit_bookings(
    census: Census,
    times: pd.DatetimeIndex,
    arrivals: pd.DataFrame,
    usual: Floats,
    weekdays: Ints,
    wards: pd.Index,
) -> Bookings:
    """`arrivals` are those of the 24 hours after each time, and `usual` their expected number."""
    elective = arrivals["elective"].to_numpy(float)
    days = weekdays[arrivals["origin"]]
    per_arrival = np.bincount(days, elective, 7) / np.bincount(days, minlength=7).clip(min=1)
    places = wards.get_indexer(arrivals["ward"])
    first_wards = as_shares(
        np.bincount(places, elective + _OTHER_ARRIVAL, len(wards)).astype(float)
    )
    booked, two_days = (_booked(census, times, hours).to_numpy().sum(axis=1) for hours in HORIZONS)
    known, weight = (two_days > 0) & (usual > 0), None
    if known.sum() >= _FEWEST_DAYS:
        # The list may hold only some elective stays, or the site may not mark any as elective.
        pattern = per_arrival if per_arrival[weekdays[known]].any() else np.ones(7)
        per_arrival = pattern * booked[known].sum() / (usual * pattern[weekdays])[known].sum()
        surplus = (booked - usual * per_arrival[weekdays])[known]
        excess = (np.bincount(arrivals["origin"], minlength=len(times)) - usual)[known]
        prior = usual[known].mean() / _PRIOR_DEVIATION**2
        weight = rounded(np.clip((surplus @ excess + prior) / (surplus @ surplus + prior), 0, 1))
    return Bookings(
        per_arrival=rounded(per_arrival), first_wards=rounded(first_wards), weight=weight
    )


def booked_surplus(
    bookings: Bookings,
    census: Census,
    times: pd.DatetimeIndex,
    hours: int,
    usually_booked: Floats,
    places: Places,
) -> Floats:
    """Return the arrivals to add at each time (row) on each ward (column)."""
    shares = np.zeros(len(places.wards))
    shares[: len(bookings.first_wards)] = bookings.first_wards
    of_hospitals = shares @ places.in_hospital
    with_wards = places.hospitals[of_hospitals > 0]

    def by_hospital(horizon: int) -> Floats:
        booked = _booked(census, times, horizon)
        placed = booked.reindex(columns=with_wards).reindex(columns=places.hospitals).fillna(0)
        unplaced = booked.to_numpy().sum(axis=1) - placed.to_numpy().sum(axis=1)
        return placed.to_numpy(float) + unplaced[:, None] * of_hospitals

    surplus = by_hospital(hours) - usually_booked[:, None] * of_hospitals
    if bookings.weight is None:
        # A short list may only be an incomplete one.
        surplus = surplus.clip(min=0)
    else:
        # An empty list may be a feed that has stopped.
        surplus *= bookings.weight * (by_hospital(HORIZONS[-1]) > 0)
    return surplus @ as_shares(places.in_hospital.T * shares)


def _booked(census: Census, times: pd.DatetimeIndex, hours: int) -> pd.DataFrame:
    """Count the planned admissions at each time (row) by hospital (column)."""
    rows = census.bookings[census.bookings["horizon_hours"] == hours]
    counts = rows.groupby(["as_of", "hospital"])["planned_arrivals"].sum().unstack()
    return counts.reindex(times).fillna(0).astype(float)
