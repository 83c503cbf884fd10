"""Boards made by hand. Unless told otherwise, a patient is well, on day 6, and fit for review."""

from datetime import datetime, timedelta

import pandas as pd

from scoring.board import trend
from scoring.board.assembly import BoardInputs, assemble_board
from scoring.board.discharge_review import ORGAN_SUPPORT
from scoring.board.thresholds import BoardSettings
from scoring.registry import MODELS, RISK_MODELS
from scoring.withholding import EXPOSURE_COLUMNS

NOW = datetime(2025, 3, 10, 7)
NORMAL_ROUND = {
    **{"respiratory_rate": 16, "spo2": 98, "systolic_bp": 125, "heart_rate": 70},
    **{"temperature": 37, "consciousness": 0, "oxygen": 0},
}
_TEXTS = ["reason", "release_id", "band", "drivers", "assumptions", "changes"]


def ago(hours):
    return NOW - timedelta(hours=hours)


def risk(value, hours_ago=0, predictor=0.0, release_id="dynamic_48h-1"):
    """A 48-hour score."""
    return {
        **{"prediction_time": ago(hours_ago), "release_id": release_id},
        **{"risk": value, "linear_predictor": predictor},
    }


def no_result(status, reason="a reason"):
    return {"status": status, "reason": reason} | dict.fromkeys(
        ["risk", "linear_predictor", "points", "band"]
    )


def _inpatient(name, changes):
    return {
        **{
            "admission_id": name,
            "ward": "Ash",
            "hospital": None,
            "level_of_care": "ward",
            "age": 60,
        },
        **{"admitted_at": ago(6 * 24), "vitals_at": ago(1), "news2_at": ago(1)},
        **dict.fromkeys(["end_of_life_care", "icu", *ORGAN_SUPPORT], 0),
        **dict.fromkeys(["set_aside_reason", "stay_doubts", "quiet_since", "news2_later_alert"]),
    } | {key: value for key, value in changes.items() if key not in (*MODELS, "before", "points")}


def _scores(name, changes):
    for model in MODELS.values():
        row = {"admission_id": name, "model": model.name, "kind": model.board_kind}
        row |= {"status": "scored", "prediction_time": NOW, "points": None} | dict.fromkeys(_TEXTS)
        if model.name in RISK_MODELS:
            row |= risk(0.002, release_id=f"{model.name}-1")
        else:
            total = sum(changes.get("points", {}).values())
            row |= {"points": total, "band": "low"}
        yield row | changes.get(model.name, {})


def _readings(name, changes):
    for item, value in NORMAL_ROUND.items():
        if time := changes.get("news2_at", ago(1)):
            yield {
                **{"admission_id": name, "item": item, "observed_at": time, "available_at": time},
                **{"value": value, "points": changes.get("points", {}).get(item, 0)},
                **{"level": None, "problem": None},
            }


def board_of(patients, exposures=(), **overrides):
    """`patients` has, by admission, whatever differs from the usual.

    That is a column of the marts, a model's score, NEWS2 `points` by item, or the 48-hour scores
    from `before`.
    """
    times = dict.fromkeys(["admitted_at", "vitals_at", "news2_at"], "datetime64[us]")
    inpatients = pd.DataFrame([_inpatient(*each) for each in patients.items()])
    scores = pd.DataFrame([row for each in patients.items() for row in _scores(*each)])
    earlier = [
        {"admission_id": name} | score
        for name, changes in patients.items()
        for score in changes.get("before", [risk(0.002, hours_ago=24)])
    ]
    inputs = {
        "as_of": NOW,
        "timezone": "UTC",
        "thresholds": BoardSettings(
            raised_risk=0.01, high_risk=0.05, stale_vitals_hours=12, caution_news2=3
        ),
        "inpatients": inpatients.astype(times | {"set_aside_reason": "str"}),
        "readings": pd.DataFrame([row for each in patients.items() for row in _readings(*each)]),
        "scores": scores.astype(dict.fromkeys(_TEXTS, "str") | {"points": float, "risk": float}),
        "earlier_risks": pd.DataFrame(earlier, columns=trend.COLUMNS),
        "earlier_priorities": None,
        "exposures": pd.DataFrame(exposures, columns=EXPOSURE_COLUMNS),
        "absent_feeds": [],
        "expects_risk": True,
        "validated_releases": {"day_4-1"},
    }
    return assemble_board(BoardInputs(**inputs | overrides))


def by_admission(board, *columns):
    """Return the values of these columns, in the board's order, with None for a null."""
    cells = board.set_index("admission_id")[list(columns)].astype(object)
    rows = zip(cells.index, cells.to_numpy(na_value=None), strict=True)
    return {name: tuple(row) if len(columns) > 1 else row[0] for name, row in rows}
