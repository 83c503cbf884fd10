"""Wards, beds, and each patient's moves between them."""

import heapq

import numpy as np
import pyarrow as pa

from orchestration.synthetic.arrays import constant, identifiers, subset, words
from orchestration.synthetic.clock import DAY, HOUR, Clock, lognormal_minutes
from orchestration.synthetic.cohort import HOSPITALS, Reason
from orchestration.synthetic.course import Care
from orchestration.synthetic.simulation import Simulation
from orchestration.synthetic.versions import concatenate, open_then_closed, versions

_UNITS = ("Assessment", "Medical", "Respiratory", "Surgical", "Children", "Intensive Care")
_ASSESSMENT, _MEDICAL, _RESPIRATORY, _SURGICAL, _CHILDREN, _ICU = range(len(_UNITS))
_UNIT_FOR_REASON = np.array([_MEDICAL, _RESPIRATORY, _SURGICAL, _SURGICAL, _CHILDREN])
_LARGEST_WARD = 32


def ward_tables(simulation: Simulation) -> dict[str, pa.Table]:
    """Return `wards` and `ward_stays`. A unit's beds are divided evenly among its wards."""
    spells = simulation.spells(_unit_at_each_step(simulation))
    spells = subset(spells, np.argsort(spells.started_at, kind="stable"))
    pool = simulation.stays.site[spells.stay] * len(_UNITS) + spells.state
    wards, ward_stays = [], []
    for number in np.unique(pool):
        site, unit = divmod(int(number), len(_UNITS))
        here = subset(spells, pool == number)
        needed = _beds_needed(simulation.clock, here)
        count = -(-needed // _LARGEST_WARD)
        beds = -(-needed // count)
        name = f"{HOSPITALS[site].split()[0]} {_UNITS[unit]}"
        names = [f"{name} {n + 1}" for n in range(count)] if count > 1 else [name]
        bed, ward = np.divmod(_lowest_free_beds(here), count)
        labels = [
            f"Bed {n + 1}" if n < beds else f"Surge {n + 1 - beds}" for n in range(bed.max() + 1)
        ]
        wards.append(
            versions(
                np.full(count, simulation.clock.start),
                ward=pa.array(names),
                beds=np.full(count, beds),
                hospital=constant(HOSPITALS[site], count),
            )
        )
        ward_stays.append(
            open_then_closed(
                here.started_at,
                here.ended_at,
                admission_id=identifiers("A", here.stay),
                ward=words(names, ward),
                bed=words(labels, bed),
                level_of_care=constant("icu" if unit == _ICU else "ward", len(here)),
            )
        )
    return {"wards": concatenate(*wards), "ward_stays": concatenate(*ward_stays)}


def _unit_at_each_step(simulation: Simulation) -> np.ndarray:
    stays, steps = simulation.stays, simulation.steps
    rng = simulation.hospital.random("wards")
    assessment = lognormal_minutes(rng, 16 * HOUR, 0.6, len(stays)) * (stays.reason <= Reason.COVID)
    return np.select(
        [
            steps.care >= Care.ICU,
            steps.at < (stays.admitted_at + assessment)[steps.stay],
            steps.at >= stays.infected_at[steps.stay] + 2 * DAY,
        ],
        [
            _ICU,
            _ASSESSMENT,
            np.where(stays.reason == Reason.CHILD, _CHILDREN, _RESPIRATORY)[steps.stay],
        ],
        _UNIT_FOR_REASON[stays.reason][steps.stay],
    )


def _beds_needed(clock: Clock, spells: np.recarray) -> int:
    """Return the 90th percentile of hourly occupancy, so that a unit sometimes overflows."""
    hours = np.arange(clock.start, clock.end, HOUR)
    arrived = np.searchsorted(spells.started_at, hours, side="right")
    left = np.searchsorted(np.sort(spells.ended_at), hours, side="right")
    return max(2, int(np.ceil(np.quantile(arrived - left, 0.9))))


def _lowest_free_beds(spells: np.recarray) -> np.ndarray:
    free: list[int] = []
    taken: list[tuple[int, int]] = []
    beds = []
    for start, end in zip(spells.started_at.tolist(), spells.ended_at.tolist(), strict=True):
        while taken and taken[0][0] <= start:
            heapq.heappush(free, heapq.heappop(taken)[1])
        beds.append(heapq.heappop(free) if free else len(taken))
        heapq.heappush(taken, (end, beds[-1]))
    return np.array(beds)
