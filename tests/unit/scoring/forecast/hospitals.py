"""Censuses made without a warehouse."""

from datetime import datetime
from math import log

import numpy as np
import pandas as pd

from orchestration.synthetic import administration
from orchestration.synthetic.simulation import simulate_hospital
from orchestration.synthetic.versions import shown_between
from scoring.forecast.calendar import DAY, daily_origins
from scoring.forecast.census import Census
from scoring.forecast.fit import TRAINING_DAYS

NOW = datetime(2025, 6, 2, 7)
ORIGINS = daily_origins(NOW, TRAINING_DAYS, "UTC")


def _as_times(minutes):
    return pd.to_datetime(minutes, unit="m").astype("datetime64[us]")


def plans_shown(hospital, times):
    """The expected discharge dates that a run at each time would have put on its board."""
    versions = administration.admissions(simulate_hospital(hospital))
    versions = versions.filter(versions["discharged_at"].is_null()).select(
        ["admission_id", "expected_discharge_at", "shown_at", "replaced_at"]
    )
    plans = pd.concat(
        shown_between(versions, None, int(time.timestamp() // 60)).to_pandas().assign(as_of=time)
        for time in times
    ).dropna(subset="expected_discharge_at")
    plans["expected_discharge_at"] = _as_times(plans["expected_discharge_at"])
    return plans[["admission_id", "as_of", "expected_discharge_at"]].reset_index(drop=True)


def census_of(spells, states=(), plans=(), risks=(), bookings=(), hospitals=None, holidays=()):
    """From rows, or frames, that leave out what a test does not care about."""

    def frame(rows, times, others):
        rows = pd.DataFrame(rows).reindex(columns=["admission_id", *times, *others])
        return rows.assign(
            **{name: pd.to_datetime(rows[name]).astype("datetime64[us]") for name in times}
        )

    spells = frame(
        spells,
        ["from_at", "until_at", "admitted_at", "ended_at", "end_of_life_at"],
        ["ward", "level_of_care", "outcome", "age", "admission_type", "specialty"],
    )
    return Census(
        spells=spells.fillna({"from_at": spells["admitted_at"], "until_at": spells["ended_at"]}),
        states=frame(states, ["prediction_time"], ["news2", "on_oxygen"]),
        risks=frame(risks, ["prediction_time"], ["risk"]),
        plans=frame(plans, ["as_of", "expected_discharge_at"], []),
        bookings=frame(bookings, ["as_of"], ["hospital", "horizon_hours", "planned_arrivals"]),
        hospitals=hospitals or {},
        timezone="UTC",
        holidays=frozenset(holidays),
    )


def memoryless_stays(end, days, per_day, mean_days, seed, deaths=0.1):
    """Poisson arrivals and exponential stays, for which queueing theory gives every answer."""
    rng = np.random.default_rng(seed)
    size = rng.poisson(days * per_day)
    admitted = end - pd.to_timedelta(rng.uniform(0, days, size), "D")
    return pd.DataFrame(
        {
            "admission_id": [f"A{number}" for number in range(size)],
            "admitted_at": admitted.floor("s"),
            "ended_at": (admitted + pd.to_timedelta(rng.exponential(mean_days, size), "D")).ceil(
                "s"
            ),
            "outcome": np.where(rng.random(size) < deaths, "died", "alive"),
            "ward": rng.choice(["North", "South"], size, p=[0.75, 0.25]),
        }
    )


def as_known_at(stays, time):
    known = stays[stays["admitted_at"] <= time]
    has_ended = known["ended_at"] <= time
    return known.assign(
        ended_at=known["ended_at"].where(has_ended), outcome=known["outcome"].where(has_ended)
    )


def hospital(rows, hours):
    return rows[(rows["level"] == "site") & (rows["horizon_hours"] == hours)].squeeze()


def by_hand():
    """Each day a patient dies with chance 0.1, or else goes home with chance 0.5."""
    day = {
        "death": {"intercept": log(1 / 9), "terms": [("age_80", 0.0)]},
        "discharge": {"intercept": 0.0, "terms": [("age_80", 0.0)]},
        "planned_discharge": None,
    }
    flows = {
        "first_wards": [(1.0, 0.0)] * 7,
        "later_wards": [(0.5, 0.5)] * 7,
        "arrivals_discharged": (0.2, 0.0),
        "arrivals_died": (0.0, 0.0),
        "transfers": [(0, 1, 0.2)],
    }
    return {
        "format_version": 2,
        "holidays_are_sundays": True,
        "origin": "fitted",
        "training_window": {"start": "2025-01-01", "end": "2025-05-01"},
        "time_of_day": "07:00",
        "wards": ("A", "B"),
        "ward_days": (99, 99),
        "ward_turnover": (0.0, 0.0),
        "arrivals_by_weekday": (1.0,) * 7,
        "departures": (day, day),
        "flows": (flows, flows),
        "bookings": {"per_arrival": (0.4,) * 7, "first_wards": (0.0, 1.0), "weight": None},
        "dispersion": [(24, "site", "", 2.0)],
    }


def twenty_in_and_five_a_day(**more):
    inpatients = [{"admitted_at": NOW - 100 * DAY, "ward": "A"}] * 20
    five_a_day = [
        {"admitted_at": NOW - (day + 0.5) * DAY, "ended_at": NOW - (day + 0.4) * DAY, "ward": "A"}
        for day in range(70)
    ] * 5
    stays = [{"admission_id": str(n), **stay} for n, stay in enumerate(inpatients + five_a_day)]
    return census_of(stays, **more)
