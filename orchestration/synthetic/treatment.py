"""Drugs and interventions, which follow from how ill a patient is."""

import numpy as np
import pyarrow as pa

from orchestration.synthetic.arrays import chance, changes, constant, identifiers, subset
from orchestration.synthetic.clock import DAY, HOUR, lognormal_minutes
from orchestration.synthetic.course import Care, Outcome
from orchestration.synthetic.simulation import Simulation
from orchestration.synthetic.versions import concatenate, open_then_closed, versions


def medications(simulation: Simulation) -> pa.Table:
    stays, steps = simulation.stays, simulation.steps
    rng = simulation.hospital.random("medications")

    def given(rows: np.recarray, due: np.ndarray, drug: str, dose: float, route: str) -> pa.Table:
        stay = rows.stay[due]
        given_at = rows.at[due] + rng.integers(1, 45, len(stay))
        size = len(stay)
        return versions(
            given_at,
            admission_id=identifiers("A", stay),
            drug=constant(drug, size),
            given_at=given_at,
            dose=np.full(size, float(dose)),
            unit=constant("mg", size),
            route=constant(route, size),
        ).filter(given_at < stays.ended_at[stay])

    morning = simulation.steps_at(8)
    days_infected = (morning.at - stays.infected_at[morning.stay]) / DAY
    early = morning.at - stays.admitted_at[morning.stay] < 5 * DAY
    covid_pneumonia = (days_infected >= 0) & (days_infected < 10) & (morning.lagged > 1.5)
    exacerbation = stays.retains_co2[morning.stay] & early & (days_infected < 0)
    eczema = chance(rng, 0.02, len(stays))[morning.stay]
    shock = (steps.care >= Care.ICU) & (steps.severity > 3.2)
    return concatenate(
        given(morning, covid_pneumonia, "Dexamethasone", 6, "oral"),
        given(morning, exacerbation, "Prednisolone", 30, "oral"),
        given(morning, eczema, "Hydrocortisone 1% cream", 10, "topical"),
        given(morning, early & (morning.severity > 1), "Paracetamol", 1000, "oral"),
        given(steps, shock, "Noradrenaline", 4, "intravenous"),
        given(steps, shock & (steps.severity > 4), "Hydrocortisone", 50, "intravenous"),
    )


def interventions(simulation: Simulation) -> pa.Table:
    stays, steps = simulation.stays, simulation.steps
    rng = simulation.hospital.random("interventions")

    def about(kind: str, stay: np.ndarray) -> dict[str, pa.Array]:
        return {
            "patient_id": identifiers("P", stays.patient[stay]),
            "kind": constant(kind, len(stay)),
            "admission_id": identifiers("A", stay),
        }

    def support(kind: str, needed: np.ndarray) -> pa.Table:
        spells = simulation.spells(needed)
        spells = subset(spells, spells.state)
        return open_then_closed(spells.started_at, spells.ended_at, **about(kind, spells.stay))

    kidney_failure = (stays.organ_damage[steps.stay] > 0.8) & (steps.lagged > 2.6)

    # About half of deaths are foreseen, and a few of the frail who seem to be dying rally.
    foreseen = (stays.outcome == Outcome.DIED) & chance(rng, 0.55 - 0.3 * stays.for_icu, len(stays))
    palliated_at = stays.ended_at - lognormal_minutes(rng, 30 * HOUR, 0.8, len(stays))
    foreseen &= palliated_at > stays.admitted_at
    grave = subset(steps, (steps.lagged > 2.8) & (stays.frailty[steps.stay] >= 6))
    grave = subset(grave, changes(grave.stay))
    grave = subset(grave, ~foreseen[grave.stay] & chance(rng, 0.08, len(grave)))
    palliated = np.append(np.flatnonzero(foreseen), grave.stay)
    palliated_at = np.append(palliated_at[foreseen], grave.at)

    vaccinated = subset(stays, simulation.first_visit & chance(rng, 0.3, len(stays)))
    vaccinated_at = vaccinated.admitted_at - rng.integers(14 * DAY, 300 * DAY, len(vaccinated))
    return concatenate(
        support("invasive_ventilation", steps.care == Care.VENTILATED),
        support("renal_replacement", (steps.care >= Care.ICU) & kidney_failure),
        versions(palliated_at, **about("end_of_life_care", palliated), started_at=palliated_at),
        versions(
            vaccinated.admitted_at,
            **about("covid_vaccination", vaccinated.stay),
            started_at=vaccinated_at,
        ).drop_columns("admission_id"),
    )
