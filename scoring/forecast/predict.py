"""Adding patients' chances and the expected arrivals up into beds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from scoring.estimators.design import Floats
from scoring.forecast.bookings import booked_surplus
from scoring.forecast.calendar import Calendar
from scoring.forecast.census import Census
from scoring.forecast.departures import chances, designs
from scoring.forecast.flows import arrival_levels, transfer_matrix
from scoring.forecast.places import KEY, Places
from scoring.forecast.release import HORIZONS, ForecastRelease
from scoring.forecast.steady import hold_steady

COVERAGE = 0.8


@dataclass(frozen=True)
class Forecast:
    """In both frames, `origin` is the position of the time that the row starts from."""

    # A row for each time, horizon and place.
    beds: pd.DataFrame
    # `Census.inpatients`, with `discharge_chance_24h`, `death_chance_24h` and the same for 48.
    patients: pd.DataFrame


def calendar_of(release: ForecastRelease, census: Census) -> Calendar:
    holidays = census.holidays if release.holidays_are_sundays else frozenset()
    return Calendar(census.timezone, release.time_of_day, holidays)


def predict(release: ForecastRelease, census: Census, times: pd.DatetimeIndex) -> Forecast:
    """The wards are the release's and any others with patients. No row looks past its time."""
    inpatients = census.inpatients(times)
    known = pd.Index(release.wards, dtype="str")
    wards = known.append(pd.Index(inpatients["ward"].unique(), dtype="str").difference(known))
    places, calendar = Places(wards, census.hospitals), calendar_of(release, census)
    weekdays, factors = calendar.weekdays(times), np.array(release.arrivals_by_weekday)
    level = arrival_levels(census, times, calendar, factors, release.training_window.start)
    daily_arrivals = level[:, None] * factors[weekdays]
    coming = daily_arrivals.cumsum(axis=1)
    booked = (daily_arrivals * np.array(release.bookings.per_arrival)[weekdays]).cumsum(axis=1)
    cells = inpatients["origin"].to_numpy() * len(wards) + wards.get_indexer(inpatients["ward"])

    def total(values: Floats) -> Floats:
        sums = np.bincount(cells, values, len(times) * len(wards))
        return sums.reshape(len(times), len(wards)).astype(float)

    def padded(values: tuple) -> Floats:
        array = np.array(values)
        return np.concatenate([array, np.zeros((*array.shape[:-1], len(wards) - len(known)))], -1)

    terms = designs(inpatients, weekdays, pd.Series(release.ward_turnover, known))
    leaving = chances(release.departures, inpatients, terms, bool(release.risk_release_id))
    frames = []
    for day, (discharged, died) in enumerate(leaving):
        hours, flows, staying = HORIZONS[day], release.flows[day], 1 - discharged - died
        inpatients[f"discharge_chance_{hours}h"] = discharged
        inpatients[f"death_chance_{hours}h"] = died
        go_home, die = padded(flows.arrivals_discharged), padded(flows.arrivals_died)
        usual = coming[:, [day]] * padded(flows.first_wards)[weekdays[:, 0]]
        stay = (usual @ (1 - go_home - die))[:, None] * padded(flows.later_wards)[weekdays[:, 0]]
        surplus = booked_surplus(release.bookings, census, times, hours, booked[:, day], places)
        surplus = np.maximum(surplus, -np.minimum(usual, stay))
        arrivals, moves = usual + surplus, transfer_matrix(flows, len(wards))
        figures = {
            "occupied_now": total(np.ones(len(inpatients))),
            "expected_arrivals": arrivals,
            "expected_discharges": total(discharged) + arrivals * go_home,
            "expected_deaths": total(died) + arrivals * die,
            "expected_occupied": total(staying) @ moves + stay + surplus * (1 - go_home - die),
            "extra_planned": surplus.clip(min=0) * (1 - go_home - die),
        }
        columns = {name: by_ward @ places.totals for name, by_ward in figures.items()}
        # A patient adds p(1 − p) to a place's variance, and arrivals add their mean.
        squares = total(staying**2) @ (moves @ places.totals) ** 2
        columns["variance"] = (columns["expected_occupied"] - squares).clip(min=0)
        frames.append(_as_rows(columns, places).assign(horizon_hours=hours))
    rows = pd.concat(frames, ignore_index=True)
    ratios = {entry[:3]: entry[3] for entry in release.dispersion}
    rows["variance"] *= [ratios.get(key, 1) for key in rows[KEY].itertuples(index=False, name=None)]
    return Forecast(with_intervals(hold_steady(rows, release.steady_wards)), inpatients)


def chance_over(forecast: pd.DataFrame, beds: pd.Series) -> pd.Series:
    """Return the probability of more patients than beds."""
    deviation = np.sqrt(forecast["variance"].astype(float))
    return ndtr((forecast["expected_occupied"] - beds.astype(float) - 0.5) / deviation)


def with_intervals(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the interval, and the net transfers that make the flows add up."""
    mean = rows["expected_occupied"]
    margin = ndtri((1 + COVERAGE) / 2) * np.sqrt(rows["variance"])
    left = rows["expected_discharges"] + rows["expected_deaths"]
    moved = mean - rows["occupied_now"] - rows["expected_arrivals"] + left
    return rows.assign(
        # The release's shares are rounded, which would leave the site a trace of transfers.
        expected_net_transfers=moved.mask(moved.abs() < 1e-5 * mean, 0.0),
        # Rounding outwards would give far more than the stated coverage.
        occupied_low=np.minimum(np.ceil(mean - margin), mean.round()).clip(lower=0),
        occupied_high=np.maximum(np.floor(mean + margin), mean.round()),
    )


def _as_rows(columns: dict[str, Floats], places: Places) -> pd.DataFrame:
    origin, place = np.indices(columns["variance"].shape).reshape(2, -1)
    figures = {name: values.ravel() for name, values in columns.items()}
    return places.names.iloc[place].assign(origin=origin, **figures)
