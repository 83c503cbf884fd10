"""Time as whole minutes since 1970 in UTC, and the hospital's wall clock."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from orchestration.synthetic.hospital import Hospital

HOUR = 60
DAY = 24 * HOUR
YEAR = 525_960
# Clocks change on the hour or the half hour.
_GRID = 30
# Earlier results, and stays and discharge plans that outlast the history, fall within this.
_MARGIN = 2 * YEAR


def minutes(time: datetime) -> int:
    return int(time.timestamp() // 60)


def lognormal_minutes(
    rng: np.random.Generator, median: float, spread: float, size: int
) -> np.ndarray:
    return np.ceil(rng.lognormal(np.log(median), spread, size)).astype(np.int64)


class Clock:
    """Turns arrays of UTC minutes into local time."""

    def __init__(self, hospital: Hospital) -> None:
        self.start = minutes(hospital.start)
        self.end = minutes(hospital.end)
        self._origin = (self.start - _MARGIN) // _GRID * _GRID
        zone = ZoneInfo(hospital.timezone)
        grid = range(self._origin, self.end + _MARGIN, _GRID)
        offsets = [datetime.fromtimestamp(60 * minute, zone).utcoffset() for minute in grid]
        self._offsets = np.array(offsets, dtype="timedelta64[m]").astype(np.int64)

    def local(self, times: np.ndarray) -> np.ndarray:
        return times + self._offsets.take((times - self._origin) // _GRID, mode="clip")

    def hour(self, times: np.ndarray) -> np.ndarray:
        return self.local(times) % DAY // HOUR

    def weekday(self, times: np.ndarray) -> np.ndarray:
        """Return the local day of the week, with Monday as 0."""
        return (self.local(times) // DAY + 3) % 7

    def until_next(self, hour: float, times: np.ndarray) -> np.ndarray:
        """Return the minutes from each time until the wall clock next shows `hour`."""
        return (int(hour * HOUR) - self.local(times)) % DAY
