"""Restating a board without the figures that have been taken down since it was made."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from scoring.bedside.doubts import withheld_doubts
from scoring.board.columns import result_columns
from scoring.board.conditions import with_semicolons
from scoring.board.discharge_review import review_again
from scoring.board.priority import NEWS2, RISK, in_order, with_priority
from scoring.registry import MODELS

_CAUSES = {
    "suspension": "the model is suspended",
    "rollback": "its release was rolled back",
    "withdrawn_load": "a load with this patient's data was withdrawn",
}
_FROM_THE_CHART = ["vitals_at", "vitals_age_hours", "on_oxygen", "doubts"]


@dataclass(frozen=True)
class Takedown:
    kind: str
    reason: str | None
    taken_down_at: datetime
    # A suspension names a model, and a rollback one of its releases too.
    model: str | None = None
    release_id: str | None = None
    # A withdrawn load takes down every model for some admissions, and perhaps the bed counts.
    admission_ids: Collection[str] = ()
    has_beds: bool = False

    def reaches(self, board: pd.DataFrame) -> pd.Series:
        if self.model is None:
            return board["admission_id"].isin(self.admission_ids)
        if self.release_id:
            return board[f"{self.model}_release_id"] == self.release_id
        return board[f"{self.model}_status"] != "not_eligible"


def restate(original: pd.DataFrame, takedowns: Iterable[Takedown]) -> pd.DataFrame:
    """Withhold the figures, say so in the doubts, and work out the priorities and review again."""
    board = original.copy()
    first_causes = pd.DataFrame(index=board.index, columns=list(MODELS), dtype="str")
    for each in takedowns:
        reached, cause = each.reaches(original), _CAUSES[each.kind]
        if each.model is None:
            _clear_chart(board, reached)
        for model in [each.model] if each.model else MODELS:
            rows = reached & ~board[f"{model}_status"].isin(["not_eligible", "no_release"])
            first_causes.loc[rows & first_causes[model].isna(), model] = cause
            _clear(board, rows, result_columns(board, model))
            board.loc[rows, [f"{model}_status", f"{model}_reason"]] = ["withheld", cause]
    board["dynamic_48h_band"] = board["dynamic_48h_band"].fillna("unscored")
    # Only the loss of a figure that the priority rested on is a doubt.
    losses = pd.DataFrame(
        {
            NEWS2.display_name: first_causes[NEWS2.name],
            RISK.display_name: first_causes[RISK.name].where(original["dynamic_48h_risk"].notna()),
        }
    ).fillna("")
    doubts = [
        with_semicolons([earlier, *withheld_doubts(lost)])
        for earlier, lost in zip(board["doubts"].fillna(""), losses.to_dict("records"), strict=True)
    ]
    return in_order(review_again(with_priority(board.assign(doubts=pd.array(doubts, "str")))))


def _clear_chart(board: pd.DataFrame, rows: pd.Series) -> None:
    # The entry of end-of-life care may be what was wrong, and it would hide the patient.
    was_end_of_life = rows & (board["end_of_life_care"] == 1)
    board.loc[was_end_of_life, ["end_of_life_care", "dynamic_48h_status"]] = [0, "withheld"]
    _clear(board, rows, _FROM_THE_CHART)
    board.loc[rows, "has_stale_vitals"] = True


def _clear(board: pd.DataFrame, rows: pd.Series, columns: list[str]) -> None:
    for column in columns:
        board[column] = board[column].mask(rows)
