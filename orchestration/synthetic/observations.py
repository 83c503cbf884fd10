"""The observations table, made a block of admissions at a time to bound memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.synthetic import bedside, laboratory
from orchestration.synthetic.arrays import identifiers
from orchestration.synthetic.charting import Chart
from orchestration.synthetic.clock import DAY
from orchestration.synthetic.story import Story
from orchestration.synthetic.versions import concatenate

_BLOCK_ADMISSIONS = 1_000
# No result, correction or cancellation comes this long after its stay has ended.
_LAST_WORD = 14 * DAY


def blocks_between(story: Story, since: int | None, until: int) -> list[int]:
    """The blocks that may have something to show in (since, until]."""
    active = story.stays.admitted_at <= until
    if since is not None:
        active &= story.stays.ended_at + _LAST_WORD > since
    return np.unique(np.flatnonzero(active) // _BLOCK_ADMISSIONS).tolist()


def observations(story: Story, block: int) -> pa.Table:
    """A block's rows. A correction is a further row, so no version is ever replaced."""
    part = story.part(block * _BLOCK_ADMISSIONS, (block + 1) * _BLOCK_ADMISSIONS)
    chart = Chart(part, story.hospital.random("observations", block))
    rounds = bedside.draw_rounds(chart)
    bedside.chart_vital_signs(chart, rounds)
    bedside.chart_oxygen(chart, rounds)
    bedside.chart_assessment(chart)
    laboratory.chart_bloods(chart)
    laboratory.chart_blood_gases(chart, rounds)
    laboratory.chart_swabs(chart)
    laboratory.chart_earlier_results(chart)

    rows = concatenate(*chart.tables).combine_chunks()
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
