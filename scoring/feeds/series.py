"""Each feed's hourly sums in each place."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Hours = NDArray[np.int64]
# The profile weighs a patient's day as 24, and holds logarithms in thousandths.
_DAY, _THOUSAND = 24, 1000


class Sums(NamedTuple):
    """Totals over some stretches of time."""

    entries: Floats
    """Hours in which a patient had a usable value."""
    sent: Floats
    rejected: Floats
    weight: Floats
    total: Floats
    squares: Floats
    census: Floats
    """Hours that patients spent in the place."""
    excluded: Floats
    """Hours that `Series.without` left out."""

    @property
    def rate(self) -> Floats:
        return self.entries / self.census

    @property
    def patient_days(self) -> Floats:
        return self.weight / _DAY

    @property
    def days_sent(self) -> Floats:
        return self.sent / _DAY

    @property
    def level(self) -> Floats:
        return self.total / self.weight / _THOUSAND

    @property
    def variance(self) -> Floats:
        return np.maximum(self.squares / self.weight / _THOUSAND**2 - self.level**2, 0)


_ENTRIES, _CENSUS, _EXCLUDED = map(Sums._fields.index, ("entries", "census", "excluded"))
PROFILE_SUMS = Sums._fields[:_CENSUS]


class Series:
    """One feed in one place. Its sums are integers, so they do not depend on `first_hour`."""

    def __init__(self, first_hour: int, hourly: NDArray[Any]) -> None:
        self.first_hour, self.hourly = first_hour, hourly
        self._running = np.zeros((len(hourly), hourly.shape[1] + 1), hourly.dtype)
        np.cumsum(hourly, axis=1, out=self._running[:, 1:])

    def between(self, start: Hours | int, end: Hours | int) -> Sums:
        """Return the sums over [start, end), for each pair."""
        first, last = np.broadcast_arrays(start - self.first_hour, end - self.first_hour)
        return Sums(*(self._running.take(last, 1) - self._running.take(first, 1)).astype(float))

    def entries_and_census(self, hours: Hours) -> tuple[Floats, Floats]:
        entries, census = (self.hourly[row][hours - self.first_hour] for row in (_ENTRIES, _CENSUS))
        return entries.astype(float), census.astype(float)

    def without(self, stretches: list[tuple[int, int]]) -> "Series":
        if not stretches:
            return self
        hourly = self.hourly.copy()
        for stretch in stretches:
            hours = slice(*(max(hour - self.first_hour, 0) for hour in stretch))
            hourly[:, hours] = 0
            hourly[_EXCLUDED, hours] = 1
        return Series(self.first_hour, hourly)

    def unshifted(self, since: int, hours: int) -> "Series":
        """Return the series with a clock shift of `hours` undone from the hour `since`."""
        hourly, first = self.hourly.copy(), max(since - self.first_hour, 0)
        hourly[_ENTRIES, first:] = np.roll(hourly[_ENTRIES], -hours)[first:]
        return Series(self.first_hour, hourly)

    def weighted_by_time_of_day(self, start: int, end: int, days: int) -> "Series":
        """Return [start, end), with the census scaled by each hour's rate in the `days` before."""
        first = start - self.first_hour
        earlier = self.hourly[:, first - 24 * days : first].reshape(-1, days, 24).sum(axis=1)
        rates = (Sums(*earlier).entries + 0.5) / (Sums(*earlier).census + 1)
        hourly = self.hourly[:, first : end - self.first_hour].astype(float)
        hourly[_CENSUS] *= np.resize(rates / rates.mean(), end - start)
        return Series(start, hourly)


@dataclass(frozen=True)
class Feed:
    name: str
    places: dict[str, Series]


def build_feeds(rows: pd.DataFrame, spells: pd.DataFrame, start: int, end: int) -> Iterator[Feed]:
    """Yield the hours in [start, end) of each feed, in order of name.

    `rows` and `spells` are those hours' rows of dbt's `hourly_profile` and `place_spells`.
    """
    censuses = {kind: _census(spells, kind, start, end) for kind in ("hospital", "ward")}
    hours = rows["hour_number"].to_numpy(np.int64) - start
    amounts = rows[list(PROFILE_SUMS)].to_numpy(np.int64)
    positions = {kind: rows.groupby(["feed", kind]).indices for kind in censuses}
    for name in sorted({feed for feed, _ in positions["hospital"]}):
        kind = "ward" if name == "vital_signs" else "hospital"
        own = {part: found for (feed, part), found in positions[kind].items() if feed == name}
        whole = np.zeros((len(Sums._fields), end - start), np.int64)
        places = {}
        for part in sorted({*own, *censuses[kind]}):
            hourly = np.zeros_like(whole)
            hourly[_CENSUS] = censuses[kind].get(part, 0)
            if part in own:
                np.add.at(hourly[: len(PROFILE_SUMS)].T, hours[own[part]], amounts[own[part]])
            whole += hourly
            places[f"{kind}:{part}"] = Series(start, hourly)
        yield Feed(name, {"": Series(start, whole), **places})


def _census(spells: pd.DataFrame, kind: str, start: int, end: int) -> dict[str, Hours]:
    def count_up_to(hours: pd.Series) -> Hours:
        return np.searchsorted(np.sort(hours), np.arange(start, end), side="right")

    return {
        name: count_up_to(here["start_hour"]) - count_up_to(here["end_hour"])
        for name, here in spells.groupby(kind)
    }
