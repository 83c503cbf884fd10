"""The board's two shapes. It is stored with one row per model, and its rules read it pivoted."""

import pandas as pd

from scoring.registry import MODELS
from scoring.specification import Model


def _score_columns(model: Model) -> dict[str, str]:
    """Map each stored column of a model's score to its name on the pivoted board."""
    return {
        "prediction_time" if name == "time" else name: f"{model.name}_{name}"
        for name in model.board_columns
        if name not in model.extra_board_columns
    }


def pivot(patients: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Add every model's columns. They are null for a patient who has no row in `scores`."""
    for model in MODELS.values():
        own = scores[scores["model"] == model.name].set_index("admission_id")
        names = _score_columns(model)
        patients = patients.join(own[list(names)].rename(columns=names), on="admission_id")
    return patients


def unpivot(board: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the patients' own columns, and their scores with one row per model."""
    patients, scores = board, []
    for model in MODELS.values():
        names = _score_columns(model)
        own = {stored: board[pivoted] for stored, pivoted in names.items()}
        scores.append(board[["admission_id"]].assign(model=model.name, **own))
        patients = patients.drop(columns=list(names.values()))
    return patients, pd.concat(scores, ignore_index=True)


def result_columns(board: pd.DataFrame, model: str) -> list[str]:
    """Return the columns that are made from a model's result, which a takedown must clear."""

    def model_of(column: str) -> str | None:
        # One model's name may begin with another's.
        return max((m for m in MODELS if column.startswith(f"{m}_")), key=len, default=None)

    kept = (f"{model}_status", f"{model}_reason")
    return [column for column in board if model_of(column) == model and column not in kept]
