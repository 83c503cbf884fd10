"""The priority, the trend, the discharge review and the wards' totals."""

from datetime import datetime

import pandas as pd
import pytest

from scoring.board.ward_totals import ward_totals
from tests.unit.scoring.board.inpatients import ago, board_of, by_admission, no_result, risk

NEWS2_7 = {"respiratory_rate": 2, "spo2": 2, "heart_rate": 2, "temperature": 1}
NEWS2_5 = {"respiratory_rate": 2, "spo2": 2, "heart_rate": 1}
NO_RISK = no_result("missing_inputs", "urea not recorded")
UNSEEN = {"news2": no_result("missing_inputs"), "news2_at": None, "vitals_at": None}
EVERY_PRIORITY = {
    "low": {"dynamic_48h": risk(0.00999)},
    "no risk": {"dynamic_48h": NO_RISK},
    "child": {"news2": no_result("not_eligible"), "dynamic_48h": no_result("not_eligible")},
    "dying": {"end_of_life_care": 1, "dynamic_48h": no_result("not_eligible"), "points": NEWS2_7},
    "NEWS2 5": {"points": NEWS2_5},
    "risk 1%": {"dynamic_48h": risk(0.01, predictor=1.6), "ward": "Elm"},
    "unseen": UNSEEN | {"dynamic_48h": NO_RISK, "ward": None},
    "NEWS2 7": {"points": NEWS2_7},
    "risk 5%": {"dynamic_48h": risk(0.05), "before": [risk(0.05, hours_ago=24)]},
}


def test_priorities_begin_at_their_thresholds_and_the_unknown_come_before_the_low():
    rows = by_admission(board_of(EVERY_PRIORITY), "priority", "dynamic_48h_band")
    assert list(rows.items()) == [
        ("risk 5%", ("high", "high")),
        ("NEWS2 7", ("high", "low")),
        ("unseen", ("no_scores", "unscored")),
        ("risk 1%", ("raised", "raised")),
        ("NEWS2 5", ("raised", "low")),
        ("dying", ("end_of_life", "end_of_life")),
        ("child", ("not_covered", "unscored")),
        ("no risk", ("partly_scored", "unscored")),
        ("low", ("low", "low")),
    ]


def test_a_doubt_keeps_a_patient_with_low_scores_from_being_low():
    patients = {
        "no age": {"age": None},
        "stale": {"vitals_at": ago(12.1)},
        "just fresh": {"vitals_at": ago(12)},
        "withheld": {"dynamic_48h": no_result("withheld", "heart_rate was stuck")},
    }
    assert by_admission(board_of(patients), "priority", "doubts") == {
        "no age": ("partly_scored", "age not recorded, so an adult is assumed"),
        "stale": ("partly_scored", "the vital signs are stale"),
        "just fresh": ("low", None),
        "withheld": ("partly_scored", "48-hour risk withheld: pulse was stuck"),
    }


def test_the_trend_is_against_the_same_releases_score_nearest_to_a_day_ago():
    now = risk(0.02, predictor=1)
    earlier = {
        "up": [risk(0.01, 24, 0.79)],
        "down": [risk(0.03, 24, 1.21)],
        "small change": [risk(0.017, 24, 0.81)],
        "nearest": [risk(0.01, 30, 0), risk(0.04, 22, 2)],
        "too old": [risk(0.01, 36.1, 0)],
        "other release": [risk(0.01, 24, 0, release_id="another")],
    }
    patients = {name: {"dynamic_48h": now, "before": each} for name, each in earlier.items()}
    patients["tiny"] = {"dynamic_48h": risk(0.0012, predictor=1), "before": [risk(0.0004, 24)]}
    board = board_of(patients)
    assert by_admission(board, "dynamic_48h_trend", "is_getting_sicker") == {
        "up": ("rising", True),
        **dict.fromkeys(["down", "nearest"], ("falling", False)),
        **dict.fromkeys(["small change", "tiny"], ("steady", False)),
        **dict.fromkeys(["too old", "other release"], (None, False)),
    }
    assert by_admission(board, "dynamic_48h_risk_change")["nearest"] == pytest.approx(-0.02)


def test_days_of_stay_turn_at_the_sites_midnight():
    # 04:30 UTC is 23:30 on the day before in New York.
    patients = {hour: {"admitted_at": datetime(2025, 3, 3, int(hour), 30)} for hour in "45"}
    board = board_of(patients, timezone="America/New_York")
    assert by_admission(board, "day_of_stay", "review_reason") == {
        "4": (8, "past day 7"),
        "5": (7, None),
    }


def test_the_review_ranks_the_stable_and_gives_a_reason_for_everyone_else():
    patients = {
        "second": {"day_4": {"risk": 0.02}, "points": {"spo2": 2, "heart_rate": 1}},
        "first": {"day_4": {"risk": 0.01}},
        "early": {"admitted_at": ago(4 * 24)},
        "left ICU": {"icu": 1, "renal_replacement": 1},
        "no bloods": {"day_4": no_result("missing_inputs", "CRP not measured")},
        "unvalidated": {"day_4": {"release_id": "day_4-2"}},
    }
    board = board_of(patients)
    left_icu = "left intensive care in the last 24 hours; renal replacement in the last 24 hours"
    unvalidated = "the day-4 release has not passed validation on this site's patients"
    assert by_admission(board, "review_status", "review_rank", "review_reason") == {
        "first": ("ranked", 1, None),
        "second": ("ranked", 2, None),
        "early": ("left_out", None, "day 4 has not ended"),
        "left ICU": ("left_out", None, left_icu),
        "no bloods": ("unranked", None, "CRP not measured"),
        "unvalidated": ("unranked", None, unvalidated),
    }
    assert by_admission(board, "review_cautions")["second"] == "raised NEWS2"


def test_a_day_4_risk_that_lacked_a_test_is_ranked_with_a_caution():
    notes = {"lacking": "CRP not measured on two different days by day 4", "whole": "age masked"}
    board = board_of({name: {"day_4": {"assumptions": note}} for name, note in notes.items()})
    expected = {"lacking": "a day-4 risk made without some of its inputs", "whole": None}
    assert by_admission(board, "review_cautions") == expected


def test_the_review_says_which_treatments_a_faulty_feed_hid():
    exposures = [
        (name, "medications", True, "it stopped", ago(60), ago(hours))
        for name, hours in {"recent": 23, "long ago": 25}.items()
    ]
    board = board_of({"recent": {}, "long ago": {}}, exposures, absent_feeds=["ward_stays"])
    unchecked = by_admission(board, "review_not_checked")
    assert unchecked["recent"].endswith("48 hours); intensive care; vasopressors")
    assert unchecked["long ago"].endswith("48 hours); intensive care")


def test_the_totals_have_every_ward_and_every_patient():
    wards = pd.DataFrame({"ward": ["Ash", "Empty"], "hospital": "General", "beds": [20, 6]})
    totals = ward_totals(board_of(EVERY_PRIORITY), wards).fillna({"ward": "none", "beds": -1})
    columns = ["beds", "occupied", "high_priority", "priority_unknown", "risk_rising", "in_doubt"]
    assert {row[0]: row[1:] for row in totals[["ward", *columns]].itertuples(index=False)} == {
        "Ash": (20, 7, 2, 0, 0, 1),
        "Elm": (-1, 1, 0, 0, 1, 0),
        "Empty": (6, 0, 0, 0, 0, 0),
        "none": (-1, 1, 0, 1, 0, 1),
    }
    assert list(ward_totals(pd.DataFrame(), wards)["occupied"]) == [0, 0]
