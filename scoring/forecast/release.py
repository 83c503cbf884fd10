"""A bed forecast's figures and provenance, as an immutable JSON document."""

from datetime import time
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from scoring import documents
from scoring.documents import Number, Positive, Section
from scoring.release import TrainingWindow

HORIZONS = (24, 48)
FORMAT_VERSION = 2
SEVEN = Field(min_length=7, max_length=7)

Share = Annotated[Number, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
Weekly = Annotated[tuple[tuple[Share, ...], ...], SEVEN]


class Logistic(Section):
    intercept: Number
    terms: tuple[tuple[str, Number], ...]


class Departures(Section):
    """One day's chances, for a patient who is there as it begins."""

    death: Logistic
    # Both are conditional on survival. The second adjusts the first for the expected discharge.
    discharge: Logistic
    planned_discharge: Logistic | None


class Flows(Section):
    """Arrivals and moves up to one horizon. Lists of wards follow the release's `wards`."""

    # By weekday from Monday: where arrivals start, and where those who stay are at the horizon.
    first_wards: Weekly
    later_wards: Weekly
    arrivals_discharged: tuple[Share, ...]
    arrivals_died: tuple[Share, ...]
    # From, to, and the share of those still in hospital. The rest stay where they are.
    transfers: tuple[tuple[Count, Count, Share], ...]


class Bookings(Section):
    """What planned admissions usually amount to, so that only a departure from that is added."""

    # By weekday from Monday: the planned admissions for each arrival.
    per_arrival: Annotated[tuple[Annotated[Number, Field(ge=0)], ...], SEVEN]
    first_wards: tuple[Share, ...]
    # The arrivals that one more or one fewer planned admission makes. None until that is learnt.
    weight: Share | None


class ForecastRelease(Section):
    """A fitted bed forecast. Each pair is for the horizons of 24 and 48 hours."""

    format_version: Literal[2]
    origin: Literal["fitted", "demo"]
    training_window: TrainingWindow
    # The local time of day that forecasts start from: who leaves within a day depends on it.
    time_of_day: time
    holidays_are_sundays: bool
    # The empty name stands for no ward.
    wards: tuple[str, ...]
    ward_days: tuple[Count, ...]
    ward_turnover: tuple[Number, ...]
    arrivals_by_weekday: Annotated[tuple[Positive, ...], SEVEN]
    departures: tuple[Departures, Departures]
    flows: tuple[Flows, Flows]
    bookings: Bookings
    # By horizon, level and place: the variance of past errors, over that of independent patients.
    dispersion: tuple[tuple[int, str, str, Positive], ...] = ()
    # By horizon and ward: where "no change" did better in the backtest, its mean squared error.
    steady_wards: tuple[tuple[int, str, Positive], ...] = ()
    # The 48-hour release whose risks foretold deaths better in the backtest, if there is one.
    risk_release_id: str | None = None

    @model_validator(mode="after")
    def _lists_match_wards(self) -> Self:
        lists = [self.ward_days, self.ward_turnover, self.bookings.first_wards]
        for flows in self.flows:
            lists += [*flows.first_wards, *flows.later_wards]
            lists += [flows.arrivals_discharged, flows.arrivals_died]
            if any(max(move[:2]) >= len(self.wards) for move in flows.transfers):
                raise ValueError("has a transfer to or from a ward that it does not list")
        if any(len(each) != len(self.wards) for each in lists):
            raise ValueError("has a list that does not hold one figure for each ward")
        return self

    @property
    def release_id(self) -> str:
        return documents.content_id("bed_forecast", self)
