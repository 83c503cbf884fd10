"""Censuses made without a warehouse."""

import numpy as np
import pandas as pd

from orchestration.synthetic import administration
from orchestration.synthetic.simulation import simulate_hospital
from orchestration.synthetic.versions import shown_between
from scoring.forecast.census import Census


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


def census_of(spells, states=(), plans=(), timezone="UTC"):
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
        spells.fillna({"from_at": spells["admitted_at"], "until_at": spells["ended_at"]}),
        frame(states, ["prediction_time"], ["news2", "on_oxygen"]),
        frame(plans, ["as_of", "expected_discharge_at"], []),
        timezone,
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
