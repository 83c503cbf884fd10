"""How each stay unfolds: a hidden severity, and the care, discharge or death that follows from it.

Severity is about 0 in a patient fit for home, 2 in one who is plainly ill, and 4 in extremis.
Deaths are drawn from it and from hidden traits, never from a measurement or a score.
"""

from enum import IntEnum

import numpy as np

from orchestration.synthetic.arrays import chance, logistic, records, stack
from orchestration.synthetic.clock import DAY, HOUR, YEAR, Clock, minutes
from orchestration.synthetic.cohort import Reason, covid_wave
from orchestration.synthetic.hospital import Hospital


class Outcome(IntEnum):
    ALIVE = 0
    DIED = 1
    ECMO_TRANSFER = 2


class Care(IntEnum):
    WARD = 0
    ICU = 1
    VENTILATED = 2


STEP = 4 * HOUR
NEVER = 2**40
_STEP_DAYS = STEP / DAY
_MAX_STEPS = 75 * DAY // STEP
_DISCHARGE_WEEK = np.array([0.95, 1.0, 1.1, 1.3, 2.0, 0.5, 0.25])
_DISCHARGE_DAY = np.repeat([0.0, 0.6, 2.2, 3.0, 1.2, 0.2], [8, 3, 3, 4, 3, 3])


def draw_illness(
    rng: np.random.Generator, arrivals: np.recarray, people: np.recarray
) -> np.recarray:
    """Draw each patient's illness on arrival. Lists of five are indexed by `Reason`."""
    size, reason = len(arrivals), arrivals.reason
    age = (arrivals.admitted_at - people.born_at) / YEAR
    frail = people.frailty - 4
    onset = rng.gamma(1.4, np.array([0.6, 0.78, 0.42, 0.08, 0.3])[reason]).clip(max=4)
    organ_damage = 0.12 * frail + 0.25 * (onset - 0.8) + rng.normal(0, 0.85, size)
    worsening = rng.gamma(1.0, np.array([0.25, 0.7, 0.3, 0.35, 0.1])[reason]).clip(max=3)
    treatment_days = np.array([2.3, 3.8, 2.8, 1.9, 0.7])[reason] * np.exp(0.17 * frail)
    return records(
        age=age,
        onset=onset,
        recovery_days=rng.lognormal(np.log(np.array([5, 7, 4, 2, 1.5])[reason]), 0.35)
        * np.exp(0.07 * frail),
        worsening=worsening * np.exp(0.25 * organ_damage),
        peak_day=rng.lognormal(np.log(np.array([3.5, 6, 2, 1, 1])[reason]), 0.3),
        lung_share=np.where(reason == Reason.COVID, 1.0, rng.uniform(0.35, 1.0, size)),
        organ_damage=organ_damage,
        vulnerability=0.09 * (age - 70)
        + 0.1 * frail
        + 0.15 * people.male
        + 0.7 * organ_damage
        + np.array([0.0, 0.0, -0.3, -0.7, -1.0])[reason],
        treatment_days=treatment_days * rng.lognormal(0, 0.85, size),
        swab_detects=chance(rng, 0.92, size),
        for_icu=(age >= 18) & (age < 80) & (people.frailty < 6),
    )


def _peak(days: np.ndarray, peak_day: np.ndarray | float) -> np.ndarray:
    """Return a curve that rises from 0 to 1 at `peak_day`, and then decays."""
    x = np.maximum(days, 0) / peak_day
    return (x * np.exp(1 - x)) ** 2


def _next_care(care: np.ndarray, severity: np.ndarray, for_icu: np.ndarray) -> np.ndarray:
    # Stepping down takes a clear improvement, so that the level of care does not oscillate.
    icu = for_icu & (severity > np.where(care >= Care.ICU, 1.6, 2.7))
    ventilated = icu & (severity > np.where(care == Care.VENTILATED, 2.1, 3.2))
    return icu.astype(np.int8) + ventilated


def simulate_stays(
    hospital: Hospital,
    clock: Clock,
    rng: np.random.Generator,
    arrivals: np.recarray,
    illness: np.recarray,
) -> tuple[np.recarray, np.recarray]:
    """Follow stays to their end, giving a row per stay and a row per four-hour step."""
    total = len(arrivals)
    ended_at = arrivals.admitted_at + _MAX_STEPS * STEP
    outcome = np.full(total, Outcome.ALIVE)
    infected_at = np.where(arrivals.reason == Reason.COVID, arrivals.admitted_at, NEVER)
    caught_severity = rng.gamma(2.5, 0.5, total) * (arrivals.reason != Reason.COVID)
    drift_from = minutes(hospital.drift.start) if hospital.drift else NEVER
    drift_factor = hospital.drift.factor if hospital.drift else 1.0

    here = np.arange(total)
    noise = rng.normal(0, 0.15, total)
    lagged = illness.onset.copy()
    care = np.zeros(total, dtype=np.int8)
    steps = []
    for step in range(_MAX_STEPS):
        size, day = len(here), step * _STEP_DAYS
        at = arrivals.admitted_at[here] + step * STEP
        severity = (
            illness.onset[here] * np.exp(-day / illness.recovery_days[here])
            + illness.worsening[here] * _peak(np.array(day), illness.peak_day[here])
            + caught_severity[here] * _peak((at - infected_at[here]) / DAY, 5.0)
            + noise
        ).clip(-0.3, 4.3)
        lagged += 0.2 * (severity - lagged)
        if step:
            care = _next_care(care, severity, illness.for_icu[here])
        steps.append(
            records(
                stay=arrivals.stay[here].astype(np.int32),
                at=at,
                severity=severity.astype(np.float32),
                lagged=lagged.astype(np.float32),
                care=care,
            )
        )

        # Each hazard is per day, and is tried at one random moment of the step.
        moment = at + rng.integers(HOUR if step == 0 else 5, STEP, size)
        infected = infected_at[here] <= at
        death = np.exp(-7.12 + 1.75 * severity + illness.vulnerability[here] - 0.5 * (care > 0))
        # Even the sickest take some days to exhaust their reserve.
        reserve = 0.9 * np.exp(-day / 4)
        death = (
            death.clip(max=0.5) * (1 - reserve) * np.where(moment >= drift_from, drift_factor, 1)
        )
        ready = logistic(4 * (0.75 - severity)) * logistic(3 * (day - illness.treatment_days[here]))
        rhythm = _DISCHARGE_WEEK[clock.weekday(moment)] * _DISCHARGE_DAY[clock.hour(moment)]
        discharge = 0.75 * ready * rhythm * (care == Care.WARD)
        ecmo = 0.03 * (infected & (care == Care.VENTILATED) & (illness.age[here] < 60))
        died, home, transferred = (
            chance(rng, -np.expm1(-hazard * _STEP_DAYS), size)
            for hazard in (death, discharge, ecmo)
        )
        left = died | home | transferred
        ended_at[here[left]] = moment[left]
        outcome[here[transferred]] = Outcome.ECMO_TRANSFER
        outcome[here[died]] = Outcome.DIED

        exposure = 0.04 * hospital.covid_share * covid_wave(clock, at) * (day >= 5)
        caught = ~infected & ~left & chance(rng, exposure * _STEP_DAYS, size)
        infected_at[here[caught]] = moment[caught]
        setback = chance(rng, 0.02 * _STEP_DAYS, size) * rng.exponential(0.9, size)
        noise = 0.95 * noise + rng.normal(0, 0.08, size) + setback
        here, noise, lagged, care = (state[~left] for state in (here, noise, lagged, care))
        if not len(here):
            break
    return records(ended_at=ended_at, outcome=outcome, infected_at=infected_at), stack(steps)
