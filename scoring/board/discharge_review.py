"""Who is stable enough to think of discharge, with cautions, and their ranking by day-4 risk."""

from collections.abc import Collection, Mapping

import pandas as pd

from scoring.board.conditions import all_that_hold, first_that_holds
from scoring.board.thresholds import BoardSettings
from scoring.models import day_4
from scoring.models.day_4 import REVIEW_DAYS
from scoring.notes import joined

RANKED_BY = day_4.MODEL
ORGAN_SUPPORT = {
    "invasive_ventilation": "ventilated",
    "renal_replacement": "renal replacement",
    "cardiovascular_support": "a vasopressor or inotrope",
}
_UNCHECKED_WITHOUT = {
    "ward_stays": "intensive care",
    "interventions": "ventilation and renal replacement",
    "medications": "vasopressors",
}


def review(
    board: pd.DataFrame,
    validated: Collection[str],
    faulty_feeds: Mapping[str, Collection[str]],
    thresholds: BoardSettings,
) -> pd.DataFrame:
    """Add the review's columns. `faulty_feeds` has the admissions for which each feed failed."""
    not_due = first_that_holds(
        {
            "on end-of-life care": board["end_of_life_care"] == 1,
            f"past day {REVIEW_DAYS[-1]}": board["day_of_stay"] > REVIEW_DAYS[-1],
            "day 4 has not ended": board["day_of_stay"] < REVIEW_DAYS[0],
        },
        None,
    )
    unstable = all_that_hold(
        {
            "high priority": board["priority"] == "high",
            "getting sicker": board["is_getting_sicker"] & (board["priority"] != "high"),
            "in intensive care": board["level_of_care"] == "icu",
            "left intensive care in the last 24 hours": (
                (board["icu"] == 1) & (board["level_of_care"] != "icu")
            ),
            **{
                f"{treatment} in the last 24 hours": board[column] == 1
                for column, treatment in ORGAN_SUPPORT.items()
            },
        }
    )
    unstable = joined(joined(unstable, board["instability"]), _in_doubt(board))
    unvalidated = (board["day_4_status"] == "scored") & ~board["day_4_release_id"].isin(validated)
    unranked = board["day_4_reason"].mask(
        unvalidated, "the day-4 release has not passed validation on this site's patients"
    )
    not_checked = all_that_hold(
        {
            text: board["admission_id"].isin(faulty_feeds.get(feed, ()))
            for feed, text in _UNCHECKED_WITHOUT.items()
        }
    )
    not_checked = joined(board["unchecked_bloods"], not_checked)
    cautions = joined(_cautions(board, thresholds), board["blood_cautions"])
    is_partial = board["day_4_assumptions"].astype("str").str.contains(" not ", na=False)
    about_the_risk = all_that_hold({"a day-4 risk made without some of its inputs": is_partial})
    unjudged = {
        "on end-of-life care": board["end_of_life_care"] == 1,
        "under 18, so not known to be stable": board["priority"] == "not_covered",
    }
    barriers = first_that_holds(unjudged, None).fillna(unstable)
    board = board.assign(
        review_cautions=joined(cautions, about_the_risk),
        review_not_checked=not_checked,
        is_stable=barriers.isna(),
        discharge_barriers=barriers,
        discharge_cautions=cautions.where(barriers.isna()),
        discharge_not_checked=not_checked.where(barriers.isna()),
    )
    return _ranked(board, not_due.fillna(unstable), unranked)


def review_again(board: pd.DataFrame) -> pd.DataFrame:
    """Rank again after a takedown. A patient who was left out stays out."""
    status, reason = board["review_status"], board["review_reason"]
    left_out = reason.where(status == "left_out").fillna(_in_doubt(board))
    unranked = board["day_4_reason"].fillna(reason.where(status == "unranked"))
    barriers = board["discharge_barriers"].astype("str").fillna(_in_doubt(board))
    board = board.assign(
        is_stable=board["is_stable"].eq(True) & barriers.isna(),
        discharge_barriers=barriers,
        discharge_cautions=board["discharge_cautions"].where(barriers.isna()),
        discharge_not_checked=board["discharge_not_checked"].where(barriers.isna()),
    )
    return _ranked(board, left_out, unranked)


def _ranked(board: pd.DataFrame, left_out: pd.Series, unranked: pd.Series) -> pd.DataFrame:
    """Rank the patients who have no reason in `left_out` or `unranked`."""
    status = first_that_holds(
        {"left_out": left_out.notna(), "unranked": unranked.notna()}, "ranked"
    )
    is_ranked = status == "ranked"
    risk = board[is_ranked].sort_values("admission_id")["day_4_risk"].astype(float)
    return board.assign(
        review_status=status,
        review_reason=left_out.fillna(unranked),
        review_rank=risk.rank(method="first").astype("Int32"),
        review_cautions=board["review_cautions"].where(is_ranked),
        review_not_checked=board["review_not_checked"].where(is_ranked),
    )


def _in_doubt(board: pd.DataFrame) -> pd.Series:
    return all_that_hold({"in doubt about their present state": board["doubts"].notna()})


def _cautions(board: pd.DataFrame, thresholds: BoardSettings) -> pd.Series:
    band = board["dynamic_48h_band"]
    return all_that_hold(
        {
            "on oxygen": board["on_oxygen"] == 1,
            "raised NEWS2": (
                (board["news2_shown"] >= thresholds.caution_news2)
                | (board["news2_priority"] == "raised")
            ),
            "rising NEWS2": board["news2_trend"] == "rising",
            "raised 48-hour risk": band == "raised",
            "no 48-hour risk": band.isin(["unscored", "rank_only"]),
            "rising 48-hour score": board["dynamic_48h_trend"] == "rising",
        }
    )
