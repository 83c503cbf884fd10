"""Restating a board, and storing it with one row per model."""

import pandas as pd

from scoring.board.columns import pivot, unpivot
from scoring.board.takedowns import Takedown, restate
from scoring.registry import MODELS
from tests.unit.scoring.board.inpatients import NOW, board_of, by_admission, no_result, risk

BOARD = board_of(
    {
        "sick": {"dynamic_48h": risk(0.2, predictor=4)},
        "well": {},
        "dying": {"end_of_life_care": 1, "dynamic_48h": no_result("not_eligible")},
    }
)


def suspension(model):
    return Takedown("suspension", "why", NOW, model)


def test_a_stored_board_comes_back_whole():
    patients, scores = unpivot(BOARD)
    assert len(scores.drop_duplicates(["admission_id", "model"])) == len(scores) == 3 * len(MODELS)
    assert not [column for column in patients if column.startswith(("carm", "day_4", "isaric"))]
    pd.testing.assert_frame_equal(pivot(patients, scores)[BOARD.columns], BOARD)


def test_a_suspended_risk_leaves_a_doubt_and_nobody_low():
    board = restate(BOARD, [suspension("dynamic_48h")])
    doubt = "48-hour risk withheld: the model is suspended"
    assert by_admission(board, "priority", "dynamic_48h_band", "doubts", "review_rank") == {
        **dict.fromkeys(["sick", "well"], ("partly_scored", "unscored", doubt, None)),
        "dying": ("end_of_life", "end_of_life", None, None),
    }
    assert board.filter(regex="dynamic_48h_(risk|rank|trend|linear)").isna().all(axis=None)


def test_a_model_that_the_priority_ignores_takes_only_its_own_columns():
    board = restate(BOARD, [suspension("carm_n")])
    changed = [column for column in BOARD if not BOARD[column].equals(board[column])]
    assert changed == [
        f"carm_n_{name}" for name in ("status", "reason", "time", "risk", "release_id")
    ]


def test_a_rollback_reaches_only_its_release():
    rollbacks = [Takedown("rollback", "why", NOW, "day_4", f"day_4-{n}") for n in (1, 2)]
    assert [each.reaches(BOARD).sum() for each in rollbacks] == [3, 0]
    rows = by_admission(restate(BOARD, rollbacks), "priority", "review_status", "review_reason")
    assert rows["well"] == ("low", "unranked", "its release was rolled back")


def test_a_withdrawn_load_cannot_hide_a_patient_as_end_of_life():
    board = restate(BOARD, [Takedown("withdrawn_load", "why", NOW, admission_ids=["dying"])])
    assert list(by_admission(board, "priority", "news2_shown", "has_stale_vitals").items()) == [
        ("sick", ("high", 0, False)),
        ("dying", ("no_scores", None, True)),
        ("well", ("low", 0, False)),
    ]


def test_a_board_from_before_a_model_existed_can_be_restated():
    patients, scores = unpivot(BOARD)
    older = pivot(patients, scores[scores["model"] != "isaric_4c"])
    assert set(restate(older, [suspension("news2")])["isaric_4c_status"].isna()) == {True}
    assert set(restate(older, [suspension("isaric_4c")])["isaric_4c_status"]) == {"withheld"}
