"""Which tests are ordered, what they show, and when the results come back."""

import numpy as np

from orchestration.synthetic import assays
from orchestration.synthetic.arrays import chance, changes, repeat_rows, stack, subset, words
from orchestration.synthetic.charting import Quantity, Recorder
from orchestration.synthetic.clock import DAY, HOUR, lognormal_minutes
from orchestration.synthetic.cohort import Reason

# Given that blood is drawn, the chance of each panel: on arrival and later without COVID-19,
# the same with it, and what each unit of severity adds. Then the usual hours to a result.
_ORDERS = {
    "blood_count": (0.99, 0.95, 1.0, 0.97, 0.02, 1.0),
    "renal": (0.99, 0.95, 1.0, 0.97, 0.02, 1.5),
    "crp": (0.8, 0.6, 0.98, 0.93, 0.1, 1.5),
    "liver": (0.88, 0.3, 0.93, 0.4, 0.08, 1.5),
    "clotting": (0.45, 0.08, 0.7, 0.15, 0.1, 1.5),
    "ldh": (0.1, 0.03, 0.9, 0.8, 0.04, 2.0),
    "markers": (0.08, 0.0, 0.6, 0.08, 0.07, 3.0),
    "cytokines": (0.0, 0.0, 0.4, 0.08, 0.0, 8.0),
}
_CORRECTED_SHARE = 0.004
_CANCELLED_SHARE = 0.002


def chart_bloods(recorder: Recorder) -> None:
    stays, rng = recorder.simulation.stays, recorder.rng
    draws = _blood_draws(recorder)
    on_arrival = draws.at - stays.admitted_at[draws.stay] < 2 * HOUR
    covid = stays.infected_at[draws.stay] <= draws.at
    # The emergency department takes some samples before the admission has a number.
    unlinked = on_arrival & chance(rng, 0.15, len(draws))
    for panel, (*chances, per_severity, hours) in _ORDERS.items():
        usual = np.array(chances)[2 * covid + ~on_arrival]
        rise = per_severity * draws.severity + 0.1 * usual * (draws.severity > 2)
        ordered = chance(rng, usual + rise, len(draws))
        rows = subset(draws, ordered)
        results = {assay.quantity: _result(recorder, assay, rows) for assay in assays.PANELS[panel]}
        if panel == "blood_count":
            cells = {
                assay.quantity: _result(recorder, assay, rows) for assay in assays.DIFFERENTIAL
            }
            results |= {**cells, assays.WHITE_CELLS: np.sum(list(cells.values()), axis=0)}
        available_at = rows.at + _turnaround(rng, hours * HOUR, len(rows))
        for quantity, values in results.items():
            _report(recorder, quantity, rows, values, available_at, unlinked[ordered])

    urine = subset(draws, chance(rng, 0.005, len(draws)))
    values = rng.lognormal(np.log(35), 0.4, len(urine))
    recorder.numbers(
        assays.URINE_POTASSIUM, urine.stay, urine.at, values, available_at=urine.at + 200
    )


def _blood_draws(recorder: Recorder) -> np.recarray:
    """Draw blood samples: on arrival, and on some mornings, more when ill or with COVID-19."""
    simulation, rng = recorder.simulation, recorder.rng
    stays = simulation.stays
    arrival = subset(simulation.steps, changes(simulation.steps.stay))
    arrival.at += rng.integers(10, 100, len(arrival))
    on_arrival = np.array([0.88, 0.96, 0.9, 0.4, 0.4])[stays.reason] + 0.04 * arrival.severity
    morning = simulation.steps_at(6)
    morning["at"] += rng.integers(0, 3 * HOUR, len(morning))
    elapsed = morning.at - stays.admitted_at[morning.stay]
    new_covid = (stays.reason[morning.stay] == Reason.COVID) & (elapsed < 5 * DAY)
    weekend = simulation.clock.weekday(morning.at) >= 5
    routine = (0.38 + 0.2 * morning.severity + 0.25 * new_covid - 0.12 * weekend) * (
        elapsed > 6 * HOUR
    )
    draws = stack(
        [
            subset(arrival, chance(rng, on_arrival, len(arrival))),
            subset(morning, chance(rng, routine, len(morning))),
        ]
    )
    return subset(draws, draws.at < stays.ended_at[draws.stay])


def _result(recorder: Recorder, assay: assays.Assay, draws: np.recarray) -> np.ndarray:
    stays, stay = recorder.simulation.stays, draws.stay
    days_infected = (draws.at - stays.infected_at[stay]) / DAY
    own_level = assay.organ_damage * stays.organ_damage + recorder.patient_effect(assay.between)
    if assay.quantity is assays.CREATININE:
        own_level += np.log(stays.usual_creatinine / assay.healthy)
    log_ratio = (
        own_level[stay]
        + assay.severity * draws.lagged
        + assay.covid * (days_infected >= 0)
        + recorder.rng.normal(0, assay.within, len(draws))
    )
    if assay.quantity is assays.PLATELETS:
        # Platelets climb through the first week of COVID-19, least in the sickest.
        log_ratio += days_infected.clip(0, 7) * (0.08 - 0.016 * draws.lagged)
    # Assays saturate, which also keeps the long tail within what is possible.
    return assay.healthy * np.exp(log_ratio.clip(max=4.2))


def _turnaround(rng: np.random.Generator, usual: float, size: int) -> np.ndarray:
    """Draw the minutes until each result. One sample in a hundred is held up for days."""
    held_up = chance(rng, 0.01, size) * rng.integers(DAY, 5 * DAY, size)
    return lognormal_minutes(rng, usual, 0.45, size) + held_up


def _report(
    recorder: Recorder,
    quantity: Quantity,
    draws: np.recarray,
    values: np.ndarray,
    available_at: np.ndarray,
    unlinked: np.ndarray,
) -> None:
    """Report results under ids. A few are wrong at first, and later corrected or cancelled."""
    rng, size = recorder.rng, len(draws)
    draw = rng.random(size)
    wrong = np.flatnonzero(draw < _CORRECTED_SHARE + _CANCELLED_SHARE)
    cancelled = draw[wrong] < _CANCELLED_SHARE
    rows = np.append(np.arange(size), wrong)
    reported, reported_at = values[rows], available_at[rows]
    reported[wrong] *= rng.choice([0.85, 1.15], len(wrong))
    reported[size:][cancelled] = reported[wrong[cancelled]]
    reported_at[size:] += 2 * HOUR + rng.integers(0, 2 * DAY, len(wrong))
    recorder.numbers(
        quantity,
        draws.stay[rows],
        draws.at[rows],
        reported,
        available_at=reported_at,
        unlinked=unlinked[rows],
        result_number=sum(map(len, recorder.tables)) + rows,
        cancelled=np.append(np.zeros(size, dtype=bool), cancelled),
    )


def chart_blood_gases(recorder: Recorder, rounds: np.recarray) -> None:
    stays, rng = recorder.simulation.stays, recorder.rng
    gases = subset(rounds, rounds.blood_gas)
    size = len(gases)
    failing = (gases.severity + 0.5 * stays.organ_damage[gases.stay] - 2.2).clip(0)
    ph = 7.45 - 0.06 * failing - 0.04 * stays.retains_co2[gases.stay] + rng.normal(0, 0.04, size)
    arterial = chance(rng, np.where(gases.care > 0, 0.95, 0.2 + 0.1 * gases.severity), size)
    capillary = ~arterial & chance(rng, 0.05, size)
    available_at = gases.at + rng.integers(2, 15, size)
    for quantity, values, where in (
        (assays.ARTERIAL_PH, ph, arterial),
        (assays.VENOUS_PH, ph - 0.03, ~arterial & ~capillary),
        (assays.CAPILLARY_PH, ph - 0.02, capillary),
        (assays.PAO2, rng.lognormal(np.log(86) - 0.07 * gases.need, 0.15), arterial),
        (assays.LACTATE, rng.lognormal(0.2 + 0.35 * failing, 0.35), np.ones(size, dtype=bool)),
    ):
        stay, at = gases.stay[where], gases.at[where]
        recorder.numbers(quantity, stay, at, values[where], available_at=available_at[where])


def chart_swabs(recorder: Recorder) -> None:
    """Chart a swab on arrival, weekly, and on catching COVID-19 in hospital."""
    stays, rng = recorder.simulation.stays, recorder.rng
    screened, week = repeat_rows((stays.ended_at - stays.admitted_at) // (7 * DAY) + 1)
    caught = np.flatnonzero((stays.infected_at < stays.ended_at) & (stays.reason != Reason.COVID))
    stay = np.append(screened, caught)
    at = np.append(
        stays.admitted_at[screened] + week * 7 * DAY + rng.integers(10, HOUR, len(screened)),
        # Clear of the weekly swab's hour, since two at one time would be one observation.
        stays.infected_at[caught]
        + (stays.admitted_at - stays.infected_at)[caught] % DAY
        + 2 * HOUR,
    )
    stay, at = stay[at < stays.ended_at[stay]], at[at < stays.ended_at[stay]]
    since_infection = at - stays.infected_at[stay]
    positive = stays.swab_detects[stay] & (since_infection >= 0) & (since_infection < 18 * DAY)
    available_at = at + lognormal_minutes(rng, 3 * HOUR, 0.8, len(at))
    result = words(["negative", "positive"], positive)
    recorder.coded("sars_cov_2", stay, at, result, available_at=available_at)


def chart_earlier_results(recorder: Recorder) -> None:
    """Chart results from before a first visit, which belong to no admission."""
    stays, rng, new = recorder.simulation.stays, recorder.rng, recorder.simulation.first_visit

    def before(stay: np.ndarray, fewest_days: int, most_days: int) -> dict[str, np.ndarray]:
        at = stays.admitted_at[stay] - rng.integers(fewest_days * DAY, most_days * DAY, len(stay))
        unlinked = np.ones(len(stay), dtype=bool)
        return {"stay": stay, "at": at, "available_at": at + 20 * HOUR, "unlinked": unlinked}

    stay, _ = repeat_rows(rng.poisson(0.25 * stays.frailty + 0.3) * new)
    creatinine = stays.usual_creatinine[stay] * rng.lognormal(0, 0.07, len(stay))
    recorder.numbers(assays.CREATININE, values=creatinine, **before(stay, 8, 360))
    known = (
        new & (stays.reason == Reason.COVID) & stays.swab_detects & chance(rng, 0.25, len(stays))
    )
    stay = np.flatnonzero(known)
    recorder.coded("94500-6", values=words(["positive"], 0 * stay), **before(stay, 1, 10))
