"""Simulating every stay from arrival to its end. The tables are all derived from the result."""

from dataclasses import dataclass

import numpy as np

from orchestration.synthetic.arrays import chance, changes, records, stack, subset
from orchestration.synthetic.clock import DAY, Clock, lognormal_minutes
from orchestration.synthetic.cohort import Reason, draw_arrivals, draw_people
from orchestration.synthetic.course import STEP, Outcome, draw_illness, simulate_stays
from orchestration.synthetic.hospital import Hospital


@dataclass(frozen=True)
class Simulation:
    """A hospital's `stays` in order of arrival, and their four-hour `steps` by stay and time.

    A step's `stay` is a position in `stays`. A stay's own `stay` is its number in the hospital.
    """

    hospital: Hospital
    clock: Clock
    stays: np.recarray
    steps: np.recarray

    def part(self, first: int, stop: int) -> "Simulation":
        steps = subset(self.steps, slice(*np.searchsorted(self.steps.stay, [first, stop]))).copy()
        steps.stay -= first
        return Simulation(self.hospital, self.clock, subset(self.stays, slice(first, stop)), steps)

    @property
    def first_visit(self) -> np.ndarray:
        return self.stays.patient == self.stays.stay

    def spells(self, state: np.ndarray) -> np.recarray:
        """Return the spans of each stay over which `state`, given for each step, is constant."""
        first = changes(self.steps.stay, state)
        stay, started_at = self.steps.stay[first], self.steps.at[first]
        last_of_stay = np.roll(changes(stay), -1)
        ended_at = np.where(last_of_stay, self.stays.ended_at[stay], np.roll(started_at, -1))
        return records(stay=stay, state=state[first], started_at=started_at, ended_at=ended_at)

    def steps_at(self, hour: float) -> np.recarray:
        """Return the steps in which the wall clock shows `hour`, with `at` moved to that time."""
        wait = self.clock.until_next(hour, self.steps.at)
        steps = subset(self.steps, wait < STEP)
        steps.at += wait[wait < STEP]
        return steps


def simulate_hospital(hospital: Hospital) -> Simulation:
    clock = Clock(hospital)
    rng = hospital.random("course")
    arrivals = draw_arrivals(hospital, clock)
    people = draw_people(hospital, arrivals)

    def follow(which: np.ndarray) -> tuple[np.recarray, np.recarray]:
        arrived, person = subset(arrivals, which), subset(people, which)
        illness = draw_illness(rng, arrived, person)
        ending, steps = simulate_stays(hospital, clock, rng, arrived, illness)
        parts = (arrived, person, illness, ending)
        return records(**{name: p[name] for p in parts for name in p.dtype.names or ()}), steps

    # A readmission needs someone who has gone home, so first visits are followed first.
    may_return = chance(rng, 0.2, len(arrivals)) & (arrivals.reason <= Reason.SURGICAL)
    early_stays, early_steps = follow(~may_return)
    returns, earlier = _match_readmissions(rng, subset(arrivals, may_return), early_stays)
    people[returns] = people[earlier]
    late_stays, late_steps = follow(may_return)

    stays, steps = stack([early_stays, late_stays]), stack([early_steps, late_steps])
    return Simulation(
        hospital,
        clock,
        subset(stays, np.argsort(stays.stay)),
        subset(steps, np.argsort(steps.stay, kind="stable")),
    )


def _match_readmissions(
    rng: np.random.Generator, arrivals: np.recarray, stays: np.recarray
) -> tuple[np.ndarray, np.ndarray]:
    """Pair arrivals with distinct adults who went home some weeks before, where there are any."""
    home = subset(stays, (stays.outcome == Outcome.ALIVE) & (stays.reason != Reason.CHILD))
    home = subset(home, np.argsort(home.ended_at, kind="stable"))
    gap = 5 * DAY + lognormal_minutes(rng, 20 * DAY, 0.9, len(arrivals))
    latest = np.searchsorted(home.ended_at, arrivals.admitted_at - gap) - 1
    # Discharges bunch by day, so step back a little, or a night's arrivals would all pick one.
    position, arrival = np.unique(latest - rng.integers(0, 100, len(latest)), return_index=True)
    return arrivals.stay[arrival[position >= 0]], home.stay[position[position >= 0]]
