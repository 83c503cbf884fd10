"""Inpatients ranked from the lowest day-4 risk, with cautions from their present state."""

import json

import pandas as pd

from orchestration.publishing.priority import first_that_holds
from orchestration.settings.board import BoardSettings
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.notes import Notes

# The risk rests on the bloods of days 0 to 4, so it says less with each day after them.
FIRST_DAY, LAST_DAY = 5, 7


def day_4_assessments(warehouse: Warehouse) -> list[Row]:
    """Oldest first. Those made while the site scored another population do not count."""
    return warehouse.execute(
        """
        select release_id, options, passed from {ledger}.assessments as assessments
        where model = 'day_4' and :population = (
            select population from {reporting}.publications
            where published_at <= assessments.made_at and as_of = assessments.as_of
            order by run_id desc limit 1
        )
        order by assessment_id
        """,
        population=warehouse.site.settings.population,
    )


def _is_validated(board: pd.DataFrame, assessments: list[Row]) -> pd.Series:
    """Whether the latest test of each patient's release that took in their hospital passed."""
    is_validated = pd.Series(False, board.index)
    for assessment in assessments:
        covered = board["day_4_release_id"] == assessment["release_id"]
        if only := json.loads(assessment["options"]).get("hospital"):
            covered &= board["hospital"] == only
        is_validated[covered] = assessment["passed"]
    return is_validated


def review(board: pd.DataFrame, assessments: list[Row], settings: BoardSettings) -> pd.DataFrame:
    left_out = first_that_holds(
        board.index,
        {
            "on end-of-life care": board["end_of_life_care"] == 1,
            f"past day {LAST_DAY}": board["day_of_stay"] > LAST_DAY,
            "day 4 has not ended": board["day_of_stay"] < FIRST_DAY,
        },
        "",
    ).replace("", None)
    unranked = board["day_4_reason"].mask(
        (board["day_4_status"] == "scored") & ~_is_validated(board, assessments),
        "the day-4 release has not passed validation on this site's patients",
    )
    status = first_that_holds(
        board.index, {"left_out": left_out.notna(), "unranked": unranked.notna()}, "ranked"
    )
    is_ranked = status == "ranked"
    risk = board["day_4_risk"].astype(float)[is_ranked].sort_index()
    return pd.DataFrame(
        {
            "status": status,
            "reason": left_out.fillna(unranked),
            "rank": risk.rank(method="first").astype("Int32"),
            "cautions": _cautions(board, settings).where(is_ranked),
        }
    ).add_prefix("review_")


def _cautions(board: pd.DataFrame, settings: BoardSettings) -> pd.Series:
    band = board["dynamic_48h_band"]
    is_news2_raised = board["news2_points"] >= settings.caution_news2
    notes = Notes(len(board))
    for text, rows in {
        "in intensive care": board["level_of_care"] == "icu",
        "on oxygen": board["on_oxygen"] == 1,
        "raised NEWS2": is_news2_raised | (board["news2_band"] == "low-medium"),
        "no current NEWS2": board["news2_points"].isna(),
        "a later vital sign would score 3": board["news2_later_alert"].notna(),
        "high 48-hour risk": band == "high",
        "raised 48-hour risk": band == "raised",
        "no 48-hour risk": band.isin(["unscored", "rank_only"]),
        "rising 48-hour score": board["dynamic_48h_trend"] == "rising",
        "stale vital signs": board["has_stale_vitals"],
    }.items():
        notes.add(text, rows.fillna(False).to_numpy(bool))
    return notes.text().set_axis(board.index)
