"""Inpatients ranked from the lowest day-4 risk, with cautions from their present state."""

import pandas as pd

from orchestration.ledger.assessments import is_whole, performance_refusals
from orchestration.publishing.priority import first_that_holds
from orchestration.settings.board import BoardSettings
from orchestration.warehouse import Warehouse
from scoring.notes import Notes

# The risk rests on the bloods of days 0 to 4, so it says less with each day after them.
FIRST_DAY, LAST_DAY = 5, 7


def validated_releases(warehouse: Warehouse) -> set[str]:
    """The day-4 releases whose evidence meets the limits for promotion, with nothing overridden.

    Evidence from a time when the site scored another population does not count.
    """
    validated = set()
    for assessment in warehouse.execute(
        """
        select assessments.* from {ledger}.assessments as assessments
        inner join (
            select made.assessment_id, max(earlier.run_id) as run_id
            from {ledger}.assessments as made
            inner join {reporting}.publications as earlier
                on made.as_of = earlier.as_of and earlier.published_at <= made.made_at
            group by made.assessment_id
        ) as bases on assessments.assessment_id = bases.assessment_id
        inner join {reporting}.publications as runs on bases.run_id = runs.run_id
        where assessments.model = 'day_4' and runs.population = :population
        order by assessments.assessment_id
        """,
        population=warehouse.site.settings.population,
    ):
        if is_whole(assessment) and assessment["passed"]:
            validated.add(assessment["release_id"])
        elif is_whole(assessment) or performance_refusals(assessment):
            validated.discard(assessment["release_id"])
    return validated


def review(board: pd.DataFrame, validated: set[str], settings: BoardSettings) -> pd.DataFrame:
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
        (board["day_4_status"] == "scored") & ~board["day_4_release_id"].isin(validated),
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
