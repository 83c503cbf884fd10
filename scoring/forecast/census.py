"""The inpatients at one time of each day, and their outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.estimators.design import Ints
from scoring.forecast.release import HORIZONS

NO_WARD = ""
DAY = pd.Timedelta(hours=24)
# Forecasts that start this near to each other on the clock can share a model.
SAME_TIME_WITHIN = pd.Timedelta(hours=2)
STATE_LASTS = pd.Timedelta(hours=36)


def local_times(times: pd.DatetimeIndex, timezone: str) -> pd.DatetimeIndex:
    return times.tz_localize("UTC").tz_convert(timezone).tz_localize(None)


def days_of(times: pd.DatetimeIndex, timezone: str, time_of_day: time) -> pd.DatetimeIndex:
    """Return the local dates whose `time_of_day` is nearest, so that 23:55 counts as midnight."""
    return (local_times(times, timezone) - pd.Timedelta(time_of_day.isoformat())).round("D")


def daily_origins(
    as_of: datetime, days: int, timezone: str, run_times: Sequence[datetime] = ()
) -> pd.DatetimeIndex:
    """Return this local time on each of the last `days` days, and now, in UTC.

    A nearby run's as-of time is used instead where there is one, because expected discharge
    dates are known only at those times.
    """
    now = local_times(pd.DatetimeIndex([as_of]), timezone)[0]
    earlier = pd.date_range(end=now, periods=days + 1, unit="us")[:-1].tz_localize(
        timezone, ambiguous=False, nonexistent="shift_forward"
    )
    origins = earlier.tz_convert(None)
    if len(runs := pd.DatetimeIndex(sorted(set(run_times))).as_unit("us")):
        nearest = runs.get_indexer(origins, method="nearest", tolerance=SAME_TIME_WITHIN)
        origins = origins.where(nearest < 0, runs[nearest])
    return origins.append(pd.DatetimeIndex([as_of])).as_unit("us")


@dataclass(frozen=True)
class Census:
    """Times are UTC.

    `spells` holds rows of the census mart. `states` has admission_id, prediction_time, news2 and
    on_oxygen. `plans` has admission_id, as_of and expected_discharge_at, as runs recorded them.
    """

    spells: pd.DataFrame
    states: pd.DataFrame
    plans: pd.DataFrame
    timezone: str

    @cached_property
    def _spells(self) -> pd.DataFrame:
        """The spells in a fixed order, so that no sum depends on how an engine returned them."""
        spells = self.spells.sort_values(["admission_id", "from_at"], ignore_index=True)
        return spells.assign(
            stay=pd.factorize(spells["admission_id"])[0],
            ward=spells["ward"].astype("str").fillna(NO_WARD).astype("category"),
        )

    @cached_property
    def _stays(self) -> pd.DataFrame:
        """One row per stay, with its first known ward."""
        spells = self._spells
        ordered = spells.iloc[np.argsort(spells["ward"] == NO_WARD, kind="stable")]
        stays = ordered.drop_duplicates("stay").set_index("stay", drop=False).sort_index()
        return stays[["admission_id", "stay", "ward", "admitted_at", "ended_at", "outcome"]]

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
        known = spells[["stay", "ward", "level_of_care", "age", "admission_type", "specialty"]]
        known = known.assign(
            origin=origins,
            at=at,
            days_in=(at - spells["admitted_at"]) / DAY,
            end_of_life=spells["end_of_life_at"] <= at,
        )
        known = pd.merge_asof(
            known.sort_values("origin", kind="stable"),
            self._by_stay(self.states, "prediction_time").sort_values("at", kind="stable"),
            on="at",
            by="stay",
            tolerance=STATE_LASTS,
        ).merge(self._by_stay(self.plans, "as_of"), "left", ["stay", "at"])
        days_to_plan = (known.pop("expected_discharge_at") - known["at"]) / DAY
        has_plans = days_to_plan.notna().groupby(known["origin"]).transform("any")
        return known.assign(days_to_plan=days_to_plan, has_plans=has_plans)

    def arrivals(self, times: pd.DatetimeIndex, hours: int) -> pd.DataFrame:
        """Return a row for each time and each admission in the `hours` after it."""
        stays = self._stays.dropna(subset="admitted_at")
        admitted = stays["admitted_at"]
        rows, origins = _covered(times, admitted - pd.Timedelta(hours=hours), admitted)
        return stays.iloc[rows][["stay", "ward"]].assign(origin=origins).reset_index(drop=True)

    def with_outcomes(self, rows: pd.DataFrame, times: pd.DatetimeIndex) -> pd.DataFrame:
        """Add `died_24`, `discharged_24`, `ward_24` and the same for 48 hours, to learn from."""
        stays = self._stays.iloc[rows["stay"]].reset_index(drop=True)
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
