"""Adding patients' chances and the expected arrivals up into beds."""

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from scoring.estimators.design import Floats
from scoring.forecast.census import NO_WARD, Census, days_of
from scoring.forecast.departures import chances, terms
from scoring.forecast.flows import arrival_levels, transfer_matrix
from scoring.forecast.release import HORIZONS, ForecastRelease

COVERAGE = 0.8
KEY = ["horizon_hours", "is_whole_hospital", "ward"]


def predict(release: ForecastRelease, census: Census, times: pd.DatetimeIndex) -> pd.DataFrame:
    """Return a row for each time (`origin`), horizon and ward, and for the whole hospital.

    The wards are the release's and any others with patients. No row looks past its time.
    """
    inpatients = census.inpatients(times)
    known = pd.Index(release.wards, dtype="str")
    wards = known.append(pd.Index(inpatients["ward"].unique(), dtype="str").difference(known))
    weekdays = days_of(times, census.timezone, release.time_of_day).day_of_week.to_numpy()
    design = terms(inpatients, weekdays, pd.Series(release.ward_turnover, known))
    factors = np.array(release.arrivals_by_weekday)
    since = pd.Timestamp(release.training_window.start) + pd.Timedelta(days=1)
    level = arrival_levels(census, times, weekdays, factors, since)
    cells = inpatients["origin"].to_numpy() * len(wards) + wards.get_indexer(inpatients["ward"])

    def total(values: Floats) -> Floats:
        sums = np.bincount(cells, values, len(times) * len(wards))
        return sums.reshape(len(times), len(wards)).astype(float)

    def padded(values: tuple, fill: float = 0.0) -> Floats:
        array = np.array(values)
        extra = np.full((*array.shape[:-1], len(wards) - len(known)), fill)
        return np.concatenate([array, extra], axis=-1)

    now, frames = total(np.ones(len(inpatients))), []
    for day, (discharged, died) in enumerate(chances(release.departures, inpatients, design)):
        flows, dispersion = release.flows[day], release.dispersion[day]
        coming = level * sum(factors[(weekdays + ahead) % 7] for ahead in range(day + 1))
        arrivals = coming[:, None] * padded(flows.first_wards)[weekdays]
        new_discharges = arrivals * padded(flows.arrivals_discharged)
        new_deaths = arrivals * padded(flows.arrivals_died)
        new_stayers = (arrivals - new_discharges - new_deaths).sum(axis=1)
        moves = transfer_matrix(flows, len(wards))
        stayers, squares = total(1 - discharged - died), total((1 - discharged - died) ** 2)
        occupied = stayers @ moves + new_stayers[:, None] * padded(flows.later_wards)[weekdays]
        figures = {
            "occupied_now": now,
            "expected_arrivals": arrivals,
            "expected_discharges": total(discharged) + new_discharges,
            "expected_deaths": total(died) + new_deaths,
            "expected_occupied": occupied,
        }
        columns = {name: np.c_[each, each.sum(axis=1)] for name, each in figures.items()}
        # A patient adds p(1 − p) to a place's variance, and arrivals add their mean.
        variance = columns["expected_occupied"] - np.c_[squares @ moves**2, squares.sum(axis=1)]
        columns["variance"] = variance.clip(min=0) * np.append(
            padded(dispersion.wards, 1.0), dispersion.hospital
        )
        frames.append(_as_rows(columns, wards).assign(horizon_hours=HORIZONS[day]))
    return _with_intervals(pd.concat(frames, ignore_index=True))


def chance_over(forecast: pd.DataFrame, beds: pd.Series) -> pd.Series:
    """Return the probability of more patients than beds."""
    deviation = np.sqrt(forecast["variance"].astype(float))
    return ndtr((forecast["expected_occupied"] - beds.astype(float) - 0.5) / deviation)


def _as_rows(columns: dict[str, Floats], wards: pd.Index) -> pd.DataFrame:
    times, places = columns["variance"].shape
    return pd.DataFrame(
        {
            "origin": np.repeat(np.arange(times), places),
            "is_whole_hospital": np.tile(np.arange(places) == len(wards), times),
            "ward": np.tile([*wards, NO_WARD], times),
            **{name: values.ravel() for name, values in columns.items()},
        }
    )


def _with_intervals(rows: pd.DataFrame) -> pd.DataFrame:
    mean = rows["expected_occupied"]
    margin = ndtri((1 + COVERAGE) / 2) * np.sqrt(rows["variance"])
    left = rows["expected_discharges"] + rows["expected_deaths"]
    moved = mean - rows["occupied_now"] - rows["expected_arrivals"] + left
    return rows.assign(
        expected_net_transfers=moved.mask(rows["is_whole_hospital"], 0.0),
        # Rounding outwards would give far more than the stated coverage.
        occupied_low=np.minimum(np.ceil(mean - margin), mean.round()).clip(lower=0),
        occupied_high=np.maximum(np.floor(mean + margin), mean.round()),
    )
