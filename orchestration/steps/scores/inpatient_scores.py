"""What the board needs from each batch, kept in staging because any worker may score the batch."""

import pandas as pd
import pyarrow as pa

from orchestration.steps.scores.applying import Applied
from orchestration.steps.scores.batches import Batch
from orchestration.warehouse import Warehouse
from scoring.apply import Scores
from scoring.board.bands import banded
from scoring.drivers import main_drivers

TABLES = _SCORES, _EXPOSURES = "{staging}.inpatient_scores", "{staging}.inpatient_exposures"
_TIMES = ("since", "until")


def keep_for_board(batch: Batch, applied: list[Applied], exposures: pd.DataFrame) -> None:
    inpatients = batch.read(["admission_id"], "{marts}.inpatients")["admission_id"]
    if inpatients.empty or not applied:
        return
    kept = []
    for each in applied:
        scores = each.result.scores
        is_shown = scores["admission_id"].isin(inpatients) & (scores["kind"] != "landmark")
        result = _filtered(each.result, is_shown)
        scores = result.scores.assign(drivers=main_drivers(each.model, result, each.release))
        if each.release:
            scores["band"] = banded(scores["risk"], each.release.parameters.bands())
        kept.append(scores)
    exposures = exposures[exposures["admission_id"].isin(inpatients)]
    for table, rows in {
        _SCORES: pd.concat(kept).drop(columns="patient_id"),
        _EXPOSURES: exposures.astype(dict.fromkeys(_TIMES, "int64")),
    }.items():
        if len(rows):
            batch.warehouse.append(table, pa.Table.from_pandas(rows, preserve_index=False))


def read_for_board(warehouse: Warehouse) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the inpatients' scores and exposures, from every batch."""
    scores, exposures = (warehouse.read(f"select * from {table}").to_pandas() for table in TABLES)
    return scores, exposures.astype(dict.fromkeys(_TIMES, "datetime64[us]"))


def _filtered(result: Scores, rows: pd.Series) -> Scores:
    position = rows.cumsum().to_numpy() - 1
    inputs = result.inputs[rows.to_numpy()[result.inputs["row"].to_numpy()]]
    return Scores(
        result.scores[rows].reset_index(drop=True),
        inputs.assign(row=position[inputs["row"].to_numpy()]),
    )
