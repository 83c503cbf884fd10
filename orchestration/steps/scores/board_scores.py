"""The inpatients' scores that the board needs, gathered from batches wherever they were scored."""

from datetime import datetime, timedelta

import pandas as pd
import pyarrow as pa

from orchestration.steps.scores.applying import Applied
from orchestration.steps.scores.batches import Batch
from orchestration.warehouse import Warehouse
from scoring.apply import Scores
from scoring.drivers import main_drivers

_TABLE = "{staging}.board_scores"
_KEY = dict.fromkeys(["admission_id", "model", "kind"], "text")
_RESULTS = {
    "prediction_time": "timestamp",
    **dict.fromkeys(["status", "reason", "release_id", "band", "drivers", "assumptions"], "text"),
    **dict.fromkeys(["risk", "linear_predictor", "points"], "double precision"),
}
RESULT_COLUMNS = list(_RESULTS)
# The trend looks no further back.
_LANDMARKS_KEPT = timedelta(days=2)


def clear_board_scores(warehouse: Warehouse) -> None:
    columns = ", ".join(f"{name} {kind}" for name, kind in (_KEY | _RESULTS).items())
    warehouse.execute(f"drop table if exists {_TABLE}; create table {_TABLE} ({columns})")


def keep_board_scores(batch: Batch, applied: list[Applied], as_of: datetime) -> None:
    inpatients = batch.read(["admission_id"], "{marts}.inpatients")["admission_id"]
    if inpatients.empty or not applied:
        return
    kept = []
    for each in applied:
        scores = each.result.scores
        is_old = (scores["kind"] == "landmark") & (
            scores["prediction_time"] < as_of - _LANDMARKS_KEPT
        )
        result = _only(each.result, scores["admission_id"].isin(inpatients) & ~is_old)
        kept.append(result.scores.assign(drivers=main_drivers(each.model, result, each.release)))
    rows = pd.concat(kept)[[*_KEY, *_RESULTS]]
    batch.warehouse.append(_TABLE, pa.Table.from_pandas(rows, preserve_index=False))


def read_board_scores(warehouse: Warehouse) -> pd.DataFrame:
    return warehouse.read(f"select * from {_TABLE}").to_pandas()


def _only(result: Scores, rows: pd.Series) -> Scores:
    position = rows.cumsum().to_numpy() - 1
    inputs = result.inputs[rows.to_numpy()[result.inputs["row"].to_numpy()]]
    return Scores(
        result.scores[rows].reset_index(drop=True),
        inputs.assign(row=position[inputs["row"].to_numpy()]),
    )
