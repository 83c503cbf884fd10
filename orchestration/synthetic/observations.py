"""The observations table, made a block of admissions at a time to bound memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.synthetic import bedside, laboratory
from orchestration.synthetic.arrays import identifiers
from orchestration.synthetic.charting import Recorder
from orchestration.synthetic.clock import DAY
from orchestration.synthetic.simulation import Simulation
from orchestration.synthetic.versions import concatenate

_BLOCK_ADMISSIONS = 1_000
# No result, correction or cancellation comes this long after its stay has ended.
_LATEST_RESULT = 14 * DAY


def blocks_between(simulation: Simulation, since: int | None, until: int) -> list[int]:
    """Return the blocks of admissions that may have new rows in (since, until]."""
    active = simulation.stays.admitted_at <= until
    if since is not None:
        active &= simulation.stays.ended_at + _LATEST_RESULT > since
    return np.unique(np.flatnonzero(active) // _BLOCK_ADMISSIONS).tolist()


def observations(simulation: Simulation, block: int) -> pa.Table:
    """Return a block's observations. A correction is a further row, and replaces none."""
    part = simulation.part(block * _BLOCK_ADMISSIONS, (block + 1) * _BLOCK_ADMISSIONS)
    recorder = Recorder(part, simulation.hospital.random("observations", block))
    rounds = bedside.draw_rounds(recorder)
    bedside.chart_vital_signs(recorder, rounds)
    bedside.chart_oxygen(recorder, rounds)
    bedside.chart_assessment(recorder)
    laboratory.chart_bloods(recorder)
    laboratory.chart_blood_gases(recorder, rounds)
    laboratory.chart_swabs(recorder)
    laboratory.chart_earlier_results(recorder)

    rows = concatenate(*recorder.tables).combine_chunks()
    stay = rows["stay"]
    result_number = rows["result_number"].cast(pa.string())
    columns = {
        "patient_id": identifiers("P", part.stays.patient).take(stay),
        "admission_id": identifiers("A", part.stays.stay).take(
            pc.if_else(rows["unlinked"].fill_null(False), None, stay)
        ),
        "observation_id": pc.binary_join_element_wise(f"R{block}", result_number, "-"),
        "status": pc.if_else(rows["cancelled"], "cancelled", "final"),
        # A patient's earlier results join the extract when they are admitted.
        "shown_at": pc.max_element_wise(
            rows["observed_at"], rows["available_at"], pa.array(part.stays.admitted_at).take(stay)
        ),
    }
    kept = ("code", "value", "observed_at", "unit", "specimen", "available_at")
    return pa.table({name: rows[name] for name in kept} | columns)
