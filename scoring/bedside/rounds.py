"""NEWS2 without a complete set: the newest round, the figure a day before, and the day's worst."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from scoring.bedside.readings import Reading
from scoring.models.news2 import ITEMS

OXYGEN = "oxygen"
VARIABLES = {item.variable.feeds[0]: item.variable for item in ITEMS}
VITAL_SIGNS = tuple(item for item in VARIABLES if item != OXYGEN)
VALID_FOR = timedelta(hours=12)
_DAY = timedelta(hours=24)
# The items of one set lie within this of its respiratory rate.
_SET_WINDOW = timedelta(minutes=30)
# So soon after a complete set, one or two items that are no worse are a recheck, and not a round.
_RECHECK_WITHIN, _RECHECK_ITEMS = timedelta(hours=4), 2
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Round:
    items: dict[str, Reading]
    """The newest sound reading of each item, with the oxygen then in force."""

    @property
    def points(self) -> int | None:
        """The least that NEWS2 can be. None with no vital sign at all."""
        if not self.signs:
            return None
        return sum(map(self.points_of, self.items))

    @property
    def signs(self) -> list[str]:
        return [item for item in VITAL_SIGNS if item in self.items]

    @property
    def missing(self) -> list[str]:
        return [item for item in VITAL_SIGNS if item not in self.items]

    @property
    def charted_at(self) -> datetime | None:
        return max((self.items[item].observed_at for item in self.signs), default=None)

    def points_of(self, item: str) -> int:
        return self.items[item].points or 0

    def drivers(self, limit: int = 3) -> str | None:
        """Describe the items that score most, in clinical words."""
        scoring = [item for item in VARIABLES if item in self.items and self.points_of(item)]
        scoring.sort(key=self.points_of, reverse=True)
        words = [VARIABLES[item].describe(self.items[item].value or 0) for item in scoring[:limit]]
        return "; ".join(words) or None


class Chart:
    """One inpatient's NEWS2 items. `set_at` is the time of their newest complete set, if any."""

    def __init__(self, readings: list[Reading], as_of: datetime, set_at: datetime | None) -> None:
        self.as_of, self.set_at = as_of, set_at
        self.readings = [each for each in readings if each.item in VARIABLES]
        self._sound = [each for each in self.readings if each.is_sound]
        self.since = self._newest_round_began()
        self.newest = self._round(self.since, as_of)
        # An alarming reading does not stop mattering because nobody has repeated it.
        self.last_known = self._round(as_of - _DAY, as_of)

    def _newest_round_began(self) -> datetime:
        """Start just after the last complete set, so that a lone reading cannot hide a round."""
        if self.set_at is None:
            return self.as_of - VALID_FOR
        times = [
            each.observed_at for each in self.readings if each.item != OXYGEN and each.is_timed
        ]
        last = max(times, default=self.set_at)
        if last <= self.set_at + _SET_WINDOW:
            return self.set_at - _SET_WINDOW
        return min(self.set_at + _SET_WINDOW + _INSTANT, last - _SET_WINDOW)

    def _round(self, since: datetime, until: datetime) -> Round:
        return Round(
            {
                each.item: each
                for each in self._sound
                if each.observed_at <= until and (each.item == OXYGEN or each.observed_at >= since)
            }
        )

    @property
    def missing(self) -> list[str]:
        """The vital signs that the newest round lacks. A recheck lacks none."""
        charted_at = self.newest.charted_at
        if self.set_at and charted_at and charted_at < self.set_at + _RECHECK_WITHIN:
            complete = self._round(self.set_at - _SET_WINDOW, self.set_at + _SET_WINDOW)
            if (
                not complete.missing
                and len(self.newest.signs) <= _RECHECK_ITEMS
                and all(
                    self.newest.points_of(item) <= complete.points_of(item)
                    for item in self.newest.signs
                )
            ):
                return []
        return self.newest.missing

    def a_day_before(self) -> Round:
        """Return the items as they stood 24 hours ago, or a later round if that has more items."""
        then = self.as_of - _DAY
        fullest = self._round(then - VALID_FOR, then)
        times = [each.observed_at for each in self._sound if each.item != OXYGEN]
        for time in times:
            if not fullest.missing or time >= times[-1] - 2 * _SET_WINDOW:
                break
            if time > then:
                then = time + _SET_WINDOW
                fullest = max(fullest, self._round(time, then), key=lambda each: len(each.signs))
        return fullest

    def worst_of_the_day(self) -> int:
        """Return the highest total in 24 hours of items charted within an hour of each other."""
        latest: dict[str, Reading] = {}
        worst = 0
        for reading, following in zip(self._sound, [*self._sound[1:], None], strict=False):
            latest[reading.item], time = reading, reading.observed_at
            if time > self.as_of - _DAY and not (following and following.observed_at == time):
                points = sum(
                    each.points or 0
                    for each in latest.values()
                    if each.item == OXYGEN or each.observed_at >= time - 2 * _SET_WINDOW
                )
                worst = max(worst, points)
        return worst
