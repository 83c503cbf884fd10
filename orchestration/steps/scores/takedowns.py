"""Taking figures off a published board, for a suspension, a rollback or a withdrawn load.

The board as its run computed it stays in the ledger. While anything is taken down, the views show
a restated copy in its place. The copy is derived, so each change writes it anew.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import pyarrow as pa

from orchestration.core.site import Site
from orchestration.ledger.releases import rollbacks
from orchestration.ledger.rows import append_rows
from orchestration.ledger.runs import last_publication
from orchestration.ledger.suspensions import suspensions
from orchestration.pages.reports.morning import write_morning_report
from orchestration.steps.access import writing
from orchestration.steps.scores.discredited import mark_withdrawn_scores
from orchestration.warehouse import Warehouse
from scoring.board.columns import pivot, unpivot
from scoring.board.takedowns import Takedown, restate
from scoring.board.ward_totals import ward_totals
from scoring.registry import MODELS

_TABLES = ("takedowns", "restated_board_patients", "restated_board_scores", "restated_ward_rows")


@contextmanager
def changing_the_board(site: Site) -> Iterator[Warehouse]:
    """Open the warehouse for a change that readers must see at once, with no run."""
    with writing(site) as warehouse:
        yield warehouse
        restate_board(site, warehouse)
    write_morning_report(site)


def restate_board(site: Site, warehouse: Warehouse, run_id: int | None = None) -> None:
    """Apply the takedowns in force to the board of a run in progress, or else to the one shown."""
    published = last_publication(warehouse)
    shown = published.run_id if published else 0
    run_id = run_id or shown
    for table in _TABLES:
        warehouse.execute(
            f"delete from {{ledger}}.{table}"
            " where restated_run_id = :run or restated_run_id != :shown",
            run=run_id,
            shown=shown,
        )
    takedowns = [*mark_withdrawn_scores(site, warehouse, run_id), *_by_model(warehouse, run_id)]
    if takedowns:
        for table, rows in zip(_TABLES, _restated(warehouse, run_id, takedowns), strict=True):
            append_rows(warehouse, table, rows, run_id, run_column="restated_run_id")


def _by_model(warehouse: Warehouse, run_id: int) -> list[Takedown]:
    """Return the suspensions, and the rollbacks of releases that are on this run's board."""
    found = [
        Takedown("suspension", row["reason"], row["made_at"], row["model"])
        for row in suspensions(warehouse)
    ]
    if rolled_back := rollbacks(warehouse):
        query = "select distinct release_id from {ledger}.board_scores where run_id = :run"
        on_board = {row["release_id"] for row in warehouse.execute(query, run=run_id)}
        found += [
            Takedown("rollback", row["reason"], row["made_at"], row["model"], row["release_id"])
            for row in rolled_back
            if row["release_id"] in on_board
        ]
    return [each for each in found if each.model in MODELS]


def _restated(warehouse: Warehouse, run_id: int, takedowns: list[Takedown]) -> list[pd.DataFrame]:
    """Return the rows for each of `_TABLES`."""

    def read(table: str) -> pd.DataFrame:
        rows = warehouse.read(f"select * from {{ledger}}.{table} where run_id = :run", run=run_id)
        return rows.drop_columns("run_id").to_pandas(types_mapper={pa.int32(): pd.Int32Dtype()}.get)

    board = pivot(read("board_patients"), read("board_scores"))
    listed = pd.DataFrame(takedowns)[["kind", "model", "reason", "taken_down_at"]]
    listed["patients"] = [int(each.reaches(board).sum()) for each in takedowns]
    wards = read("ward_rows")[["ward", "hospital", "beds"]]
    if any(each.has_beds for each in takedowns):
        wards["beds"] = None
    if len(board):
        board = restate(board, takedowns)
    patients, scores = unpivot(board)
    # A model that joined the registry after the run has no rows on its board.
    return [listed, patients, scores.dropna(subset="status"), ward_totals(board, wards)]
