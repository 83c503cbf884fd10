"""The tables of patients, admissions and diagnoses."""

import numpy as np
import pyarrow as pa

from orchestration.synthetic.arrays import chance, constant, identifiers, subset, words
from orchestration.synthetic.clock import DAY, HOUR, YEAR, lognormal_minutes
from orchestration.synthetic.cohort import COMORBIDITIES, ETHNICITIES, HOSPITALS, Reason
from orchestration.synthetic.course import NEVER, Outcome
from orchestration.synthetic.simulation import Simulation
from orchestration.synthetic.versions import concatenate, versions

# Three main diagnoses for each `Reason`, none of them on a list of comorbidities.
_MAIN_DIAGNOSES = (
    *("J18.9", "N39.0", "A41.9"),
    *("J12.8", "J12.8", "J22"),
    *("K35.8", "S72.0", "K56.6"),
    *("M16.1", "M17.1", "K80.2"),
    *("J06.9", "A08.4", "R56.8"),
)
_DISCHARGE_PLANS = 5


def patients(simulation: Simulation) -> pa.Table:
    people = subset(simulation.stays, simulation.first_visit)
    return versions(
        people.admitted_at,
        patient_id=identifiers("P", people.patient),
        birth_date=pa.array((people.born_at // DAY).astype(np.int32), pa.date32()),
        sex=words(["female", "male"], people.male),
        ethnicity=words(list(ETHNICITIES), people.ethnicity),
        # The multiplier shares no factor with the modulus, so no two patients collide.
        display_id=identifiers("H", (people.patient * 7_654_321 + 1_234_567) % 9_000_000),
    )


def admissions(simulation: Simulation) -> pa.Table:
    """Return each admission's versions: on arrival, at each discharge plan, and at its end."""
    stays, clock = simulation.stays, simulation.clock
    size = len(stays)
    rng = simulation.hospital.random("admissions")
    columns = {
        "admission_id": identifiers("A", stays.stay),
        "patient_id": identifiers("P", stays.patient),
        "admitted_at": stays.admitted_at,
        "admission_type": words(["emergency", "elective"], stays.reason == Reason.ELECTIVE),
        "specialty": words(["medical", "medical", "surgical", "surgical", "other"], stays.reason),
        "hospital": words(HOSPITALS, stays.site),
    }
    # Staff plan for recovery, so a plan does not foretell a death.
    recovery_at = stays.ended_at + (stays.outcome != Outcome.ALIVE) * lognormal_minutes(
        rng, 6 * DAY, 0.5, size
    )
    shown_at, expected_at = stays.admitted_at, np.full(size, NEVER)
    review_at = np.where(
        chance(rng, 0.75, size), shown_at + lognormal_minutes(rng, 12 * HOUR, 0.6, size), NEVER
    )
    tables = []
    for plan in range(_DISCHARGE_PLANS + 1):
        reviewed = (review_at < stays.ended_at) & (plan < _DISCHARGE_PLANS)
        replaced_at = np.where(reviewed, review_at, stays.ended_at)
        expected = pa.array(expected_at, mask=expected_at == NEVER)
        version = versions(shown_at, replaced_at, **columns, expected_discharge_at=expected)
        tables.append(version.filter(shown_at < replaced_at))
        wait = (recovery_at - replaced_at) * rng.lognormal(-0.15, 0.45, size)
        guess = replaced_at + np.maximum(wait - 12 * HOUR, 0).astype(np.int64)
        expected_at = np.where(reviewed, guess + clock.until_next(14, guess), expected_at)
        # A date that passes is usually renewed at the next morning's round.
        review_at = np.where(reviewed & chance(rng, 0.85, size), expected_at + 19 * HOUR, NEVER)
        shown_at = replaced_at
    ended = versions(
        stays.ended_at,
        **columns,
        expected_discharge_at=expected,
        discharged_at=stays.ended_at,
        outcome=words([outcome.name.lower() for outcome in Outcome], stays.outcome),
        died_at=pa.array(stays.ended_at, mask=stays.outcome != Outcome.DIED),
    )
    return concatenate(*tables, ended)


def diagnoses(simulation: Simulation) -> pa.Table:
    stays = simulation.stays
    rng = simulation.hospital.random("diagnoses")

    def coded(
        rows: np.recarray,
        code: pa.Array,
        recorded_at: np.ndarray,
        historic: np.ndarray | None = None,
    ) -> pa.Table:
        """Return diagnoses. One not recorded during the stay appears at its end, undated."""
        undated = recorded_at >= rows.ended_at
        return versions(
            np.clip(recorded_at, rows.admitted_at, rows.ended_at),
            patient_id=identifiers("P", rows.patient),
            code=code,
            admission_id=identifiers("A", rows.stay, missing=historic),
            recorded_at=pa.array(recorded_at, mask=undated),
        )

    main = words(_MAIN_DIAGNOSES, 3 * stays.reason + rng.integers(0, 3, len(stays)))
    tables = [coded(stays, main, stays.ended_at)]

    cases = subset(stays, stays.infected_at != NEVER)
    noted = chance(rng, np.where(cases.swab_detects, 0.5, 0.9), len(cases))
    noted_at = cases.infected_at + lognormal_minutes(rng, 8 * HOUR, 0.8, len(cases))
    tables.append(coded(cases, constant("U07.1", len(cases)), np.where(noted, noted_at, NEVER)))

    for bit, code in enumerate(COMORBIDITIES):
        rows = subset(stays, simulation.first_visit & (stays.comorbidities >> bit & 1 == 1))
        size = len(rows)
        historic = chance(rng, 0.7, size)
        recorded_at = np.select(
            [historic, chance(rng, 0.6, size)],
            [
                rows.admitted_at - rng.integers(30 * DAY, YEAR, size),
                rows.admitted_at + lognormal_minutes(rng, 3 * HOUR, 0.6, size),
            ],
            NEVER,
        )
        tables.append(coded(rows, constant(code, size), recorded_at, historic))
    return concatenate(*tables)
