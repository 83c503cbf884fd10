"""The parameters that decide a synthetic hospital's whole history."""

import zlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

MAX_ADMISSIONS = 1_000_000
MAX_DAYS = 36_500


def require_offset(name: str, time: datetime) -> None:
    if time.utcoffset() is None:
        raise ValueError(f"{name} has no time zone: give one, such as tzinfo=datetime.UTC")


@dataclass(frozen=True)
class Drift:
    """Calibration drift: from `start`, the hazard of death is multiplied by `factor`."""

    start: datetime
    factor: float

    def __post_init__(self) -> None:
        require_offset("The drift's start", self.start)
        if not self.factor >= 0:
            raise ValueError(f"The drift's factor must be 0 or more, not {self.factor}")


@dataclass(frozen=True)
class Hospital:
    """A trust of two hospitals, which opens empty and takes `admissions` patients up to `end`.

    `days` is the length of that history. `covid_share` is the share of adult admissions that
    arrive with COVID-19. Equal parameters give equal data.
    """

    admissions: int
    seed: int
    end: datetime
    timezone: str = "Europe/London"
    days: int | None = None
    covid_share: float = 0.35
    drift: Drift | None = None

    def __post_init__(self) -> None:
        require_offset("end", self.end)
        if not 1 <= self.admissions <= MAX_ADMISSIONS:
            raise ValueError(f"admissions must be 1 to {MAX_ADMISSIONS:,}, not {self.admissions}")
        if self.seed < 0:
            raise ValueError(f"seed must be 0 or more, not {self.seed}")
        if self.days is not None and not 1 <= self.days <= MAX_DAYS:
            raise ValueError(f"days must be 1 to {MAX_DAYS:,}, not {self.days}")
        if not 0 <= self.covid_share <= 1:
            raise ValueError(f"covid_share must be 0 to 1, not {self.covid_share}")
        try:
            ZoneInfo(self.timezone)
        except ZoneInfoNotFoundError:
            raise ValueError(
                f"Unknown timezone {self.timezone!r}: use a name such as Europe/London"
            ) from None

    @property
    def start(self) -> datetime:
        """The time at which the hospital opens, empty."""
        # By default, about 100 inpatients at 2,500 admissions and 1,000 at 100,000.
        return self.end - timedelta(
            days=self.days or round(160 * (self.admissions / 2500) ** 0.376)
        )

    def random(self, purpose: str, block: int = 0) -> np.random.Generator:
        """Return a separate random stream, so that no table depends on which others were made."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), block])
