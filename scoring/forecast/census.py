"""The inpatients at one time of each day, and their outcomes."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.estimators.design import Ints
from scoring.forecast.calendar import DAY
from scoring.forecast.places import UNNAMED
from scoring.forecast.release import HORIZONS

STATE_LASTS = pd.Timedelta(hours=36)


@dataclass(frozen=True, kw_only=True)
class Census:
    """Times are UTC. `plans` and `bookings` are as the runs at `as_of` recorded them."""

    # Rows of the census mart.
    spells: pd.DataFrame
    # admission_id, prediction_time, news2 and on_oxygen.
    states: pd.DataFrame
    # admission_id, prediction_time and risk, which is of death within 48 hours.
    risks: pd.DataFrame
    # admission_id, as_of and expected_discharge_at.
    plans: pd.DataFrame
    # as_of, hospital, horizon_hours and planned_arrivals.
    bookings: pd.DataFrame
    # Each ward's hospital.
    hospitals: Mapping[str, str]
    timezone: str
    holidays: frozenset[date]

    @cached_property
    def _spells(self) -> pd.DataFrame:
        """The spells in a fixed order, so that no sum depends on how an engine returned them."""
        spells = self.spells.sort_values(["admission_id", "from_at"], ignore_index=True)
        return spells.assign(
            stay=pd.factorize(spells["admission_id"])[0],
            ward=spells["ward"].astype("str").fillna(UNNAMED).astype("category"),
        )

    @cached_property
    def _stays(self) -> pd.DataFrame:
        """One row per stay, with its first known ward."""
        spells = self._spells
        ordered = spells.iloc[np.argsort(spells["ward"] == UNNAMED, kind="stable")]
        stays = ordered.drop_duplicates("stay").set_index("stay", drop=False).sort_index()
        return stays.assign(elective=stays["admission_type"] == "elective")

    def occupancy(self, times: pd.DatetimeIndex) -> pd.DataFrame:
        """Count the inpatients at each time (rows) on each ward (columns)."""
        rows, origins = self._present(times)
        wards = self._spells["ward"].cat
        counts = np.zeros((len(times), len(wards.categories)), int)
        np.add.at(counts, (origins, wards.codes.to_numpy()[rows]), 1)
        return pd.DataFrame(counts, columns=wards.categories)

    def admitted_by(self, times: np.ndarray) -> Ints:
        """Count the admissions up to each time, in an array of any shape."""
        admitted = np.sort(self._stays["admitted_at"].dropna().to_numpy())
        return np.searchsorted(admitted, times, side="right")

    def inpatients(self, times: pd.DatetimeIndex) -> pd.DataFrame:
        """Return a row for each patient and time, with only what was known then.

        `origin` is the time's position.
        """
        rows, origins = self._present(times)
        spells = self._spells.iloc[rows].reset_index(drop=True)
        at = pd.Series(times[origins])
        known = spells[
            ["stay", "admission_id", "ward", "level_of_care", "age", "admission_type", "specialty"]
        ]
        known = known.assign(
            origin=origins,
            at=at,
            days_in=(at - spells["admitted_at"]) / DAY,
            end_of_life=spells["end_of_life_at"] <= at,
        )
        known = known.sort_values("origin", kind="stable")
        for scores in (self.states, self.risks):
            timed = self._by_stay(scores, "prediction_time").sort_values("at", kind="stable")
            known = pd.merge_asof(known, timed, on="at", by="stay", tolerance=STATE_LASTS)
        known = known.merge(self._by_stay(self.plans, "as_of"), "left", ["stay", "at"])
        days_to_plan = (known.pop("expected_discharge_at") - known["at"]) / DAY
        has_plans = days_to_plan.notna().groupby(known["origin"]).transform("any")
        return known.assign(days_to_plan=days_to_plan, has_plans=has_plans)

    def arrivals(self, times: pd.DatetimeIndex, hours: int) -> pd.DataFrame:
        """Return a row for each time and each admission in the `hours` after it."""
        stays = self._stays.dropna(subset="admitted_at")
        admitted = stays["admitted_at"]
        rows, origins = _covered(times, admitted - pd.Timedelta(hours=hours), admitted)
        arrivals = stays[["stay", "ward", "elective"]].iloc[rows]
        return arrivals.assign(origin=origins).reset_index(drop=True)

    def with_outcomes(self, rows: pd.DataFrame, times: pd.DatetimeIndex) -> pd.DataFrame:
        """Add `died_24`, `discharged_24`, `ward_24` and the same for 48 hours, to learn from."""
        stays = self._stays[["ended_at", "outcome"]].iloc[rows["stay"]].reset_index(drop=True)
        for hours in HORIZONS:
            later = times + pd.Timedelta(hours=hours)
            spells, origins = self._present(later)
            places = self._spells[["stay", "ward"]].iloc[spells].assign(origin=origins)
            has_left = stays["ended_at"] <= later[rows["origin"]]
            died = has_left & (stays["outcome"] == "died")
            rows = rows.merge(places, "left", ["stay", "origin"], suffixes=("", f"_{hours}"))
            rows[f"died_{hours}"], rows[f"discharged_{hours}"] = died, has_left & ~died
        return rows

    def _present(self, times: pd.DatetimeIndex) -> tuple[Ints, Ints]:
        return _covered(times, self._spells["from_at"], self._spells["until_at"])

    def _by_stay(self, rows: pd.DataFrame, time_column: str) -> pd.DataFrame:
        stay = pd.Index(self._stays["admission_id"]).get_indexer(rows["admission_id"])
        keyed = rows.assign(stay=stay, at=rows[time_column].astype("datetime64[us]"))
        return keyed[stay >= 0].drop(columns=["admission_id", time_column])


def _covered(times: pd.DatetimeIndex, starts: pd.Series, ends: pd.Series) -> tuple[Ints, Ints]:
    """Pair each interval [start, end) with each time in it, by position. A null end is open."""
    first, after = (np.searchsorted(times.to_numpy(), edge.to_numpy()) for edge in (starts, ends))
    lengths = after - first
    rows = np.repeat(np.arange(len(first)), lengths)
    return rows, first[rows] + np.arange(len(rows)) - np.repeat(lengths.cumsum() - lengths, lengths)
