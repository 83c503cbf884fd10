"""Taking figures off a published board, for a suspension, a rollback or a withdrawn load.

The board as its run computed it stays in the ledger. While anything is taken down, the views show
a restated copy in its place. The copy is derived, so each change writes it anew.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

import pandas as pd
import pyarrow as pa

from orchestration.core.site import Site
from orchestration.ledger.releases import rollbacks
from orchestration.ledger.runs import last_publication
from orchestration.ledger.suspensions import suspensions
from orchestration.pages.reports.morning import write_morning_report
from orchestration.pages.reports.wording import MODEL_NAMES
from orchestration.steps.access import writing
from orchestration.steps.scores.discharge_review import review_again
from orchestration.steps.scores.discredited import Withdrawn, mark_withdrawn_scores
from orchestration.steps.scores.priority import in_order, with_priority
from orchestration.steps.scores.ward_totals import ward_totals
from orchestration.warehouse import Warehouse
from scoring.bedside.doubts import withheld_doubts
from scoring.catalogue import MODELS

_CAUSES = {
    "suspension": "the model is suspended",
    "rollback": "its release was rolled back",
    "withdrawn_load": "a load with this patient's data was withdrawn",
}
_TABLES = ("takedowns", "restated_board_rows", "restated_ward_rows")


@dataclass(frozen=True)
class _Takedown:
    kind: str
    model: str | None
    """None for every model."""
    reason: str | None
    taken_down_at: datetime
    rows: pd.Series


@contextmanager
def changing_the_board(site: Site) -> Iterator[Warehouse]:
    """Open the warehouse for a change that readers must see at once, with no run."""
    with writing(site) as warehouse:
        yield warehouse
        restate_shown_board(site, warehouse)
    write_morning_report(site)


def restate_shown_board(site: Site, warehouse: Warehouse) -> None:
    published = last_publication(warehouse)
    restate_board(site, warehouse, published.run_id if published else 0)


def restate_board(site: Site, warehouse: Warehouse, run_id: int) -> None:
    """Apply what is now taken down to a run's board: the one shown, or one about to be."""
    published = last_publication(warehouse)
    for table in _TABLES:
        warehouse.execute(
            f"delete from {{ledger}}.{table}"
            " where restated_run_id = :run or restated_run_id != :shown",
            run=run_id,
            shown=published.run_id if published else 0,
        )
    stored = warehouse.read("select * from {ledger}.board_rows where run_id = :run", run=run_id)
    board = stored.drop_columns("run_id").to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)
    withdrawn = list(mark_withdrawn_scores(site, warehouse, run_id))
    takedowns = list(_takedowns(warehouse, withdrawn, board))
    if not takedowns:
        return
    for each in takedowns:
        warehouse.insert(
            "{ledger}.takedowns",
            restated_run_id=run_id,
            patients=int(each.rows.sum()),
            **{name: value for name, value in vars(each).items() if name != "rows"},
        )
    wards = warehouse.read(
        "select ward, hospital, beds from {ledger}.ward_rows where run_id = :run", run=run_id
    ).to_pandas()
    if any(each.has_beds for each in withdrawn):
        wards["beds"] = None
    if len(board):
        board = in_order(review_again(with_priority(_without(board, takedowns))))
    for table, rows in {"board_rows": board, "ward_rows": ward_totals(board, wards)}.items():
        if len(rows):
            restated = rows.assign(restated_run_id=run_id)
            arrow = pa.Table.from_pandas(restated, preserve_index=False)
            warehouse.append("{ledger}.restated_" + table, arrow)


def _takedowns(
    warehouse: Warehouse, withdrawn: list[Withdrawn], board: pd.DataFrame
) -> Iterator[_Takedown]:
    for load in withdrawn:
        rows = board["admission_id"].isin(load.admission_ids)
        yield _Takedown("withdrawn_load", None, load.reason, load.withdrawn_at, rows)
    for each in suspensions(warehouse):
        rows = board[f"{each['model']}_status"] != "not_eligible"
        yield _Takedown("suspension", each["model"], each["reason"], each["made_at"], rows)
    for each in rollbacks(warehouse):
        if (rows := board[f"{each['model']}_release_id"] == each["release_id"]).any():
            yield _Takedown("rollback", each["model"], each["reason"], each["made_at"], rows)


def _without(board: pd.DataFrame, takedowns: list[_Takedown]) -> pd.DataFrame:
    board = board.copy()
    # By model, why each patient has lost a figure that their priority rested on.
    losses = pd.DataFrame(index=board.index, columns=["news2", "dynamic_48h"], dtype="str")
    for each in takedowns:
        cause = _CAUSES[each.kind]
        if each.kind == "withdrawn_load":
            # The entry of end-of-life care may be what was wrong, and it would hide the patient.
            was_apart = each.rows & (board["end_of_life_care"] == 1)
            board.loc[was_apart, ["end_of_life_care", "dynamic_48h_status"]] = [0, "withheld"]
        for model in [each.model] if each.model else MODELS:
            rows = each.rows & ~board[f"{model}_status"].isin(["not_eligible", "no_release"])
            if model in losses:
                counted = board["dynamic_48h_risk"].notna() if model == "dynamic_48h" else True
                losses.loc[rows & counted & losses[model].isna(), model] = cause
            _blank(board, rows, [name for name in board if _is_result(name, model)])
            board.loc[rows, [f"{model}_status", f"{model}_reason"]] = ["withheld", cause]
            if model == "dynamic_48h":
                board.loc[rows, "dynamic_48h_band"] = "unscored"
        if each.kind == "withdrawn_load":
            _blank(board, each.rows, ["vitals_at", "vitals_age_hours", "on_oxygen", "doubts"])
            board.loc[each.rows, "has_stale_vitals"] = True
    causes = losses.rename(columns=MODEL_NAMES).fillna("").to_dict("records")
    doubts = [
        "; ".join(filter(None, [earlier, *withheld_doubts(lost)])) or None
        for earlier, lost in zip(board["doubts"].fillna(""), causes, strict=True)
    ]
    return board.assign(doubts=pd.array(doubts, "str"))


def _is_result(column: str, model: str) -> bool:
    return column.startswith(f"{model}_") and column not in (f"{model}_status", f"{model}_reason")


def _blank(board: pd.DataFrame, rows: pd.Series, columns: list[str]) -> None:
    for column in columns:
        board[column] = board[column].mask(rows)
