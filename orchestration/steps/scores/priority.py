"""Each inpatient's band and priority, and the order in which the board shows them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from orchestration.core.settings.board import BoardSettings

# Whoever the scores cannot vouch for comes before everyone whom they call low.
PRIORITIES = ("high", "no_scores", "raised", "end_of_life", "not_covered", "partly_scored", "low")
_ALARMING = ["high", "raised"]


def first_that_holds(
    index: pd.Index, conditions: Mapping[str, pd.Series], otherwise: str | None
) -> pd.Series:
    holds = [condition.fillna(False).to_numpy(bool) for condition in conditions.values()]
    chosen = np.select(holds, range(len(holds)), len(holds))
    return pd.Series(np.array([*conditions, otherwise])[chosen], index, dtype="str")


def risk_band(board: pd.DataFrame, settings: BoardSettings) -> pd.Series:
    risk = board["dynamic_48h_risk"].astype(float)
    return first_that_holds(
        board.index,
        {
            "end_of_life": board["end_of_life_care"] == 1,
            "rank_only": board["dynamic_48h_status"] == "rank_only",
            "high": risk >= settings.high_risk,
            "raised": risk >= settings.raised_risk,
            "low": risk.notna(),
        },
        "unscored",
    )


def with_priority(board: pd.DataFrame) -> pd.DataFrame:
    band, news2 = board["dynamic_48h_band"], board["news2_priority"]
    has_risk = band.isin([*_ALARMING, "low"])
    priority = first_that_holds(
        board.index,
        {
            "end_of_life": band == "end_of_life",
            "not_covered": board["news2_status"] == "not_eligible",
            "high": (band == "high") | (news2 == "high"),
            "no_scores": ~has_risk & news2.isna(),
            "raised": (band == "raised") | (news2 == "raised"),
            "partly_scored": ~has_risk | board["news2_points"].isna() | board["doubts"].notna(),
        },
        "low",
    )
    is_rising = (band.isin(_ALARMING) & (board["dynamic_48h_trend"] == "rising")) | (
        news2.isin(_ALARMING) & (board["news2_trend"] == "rising")
    )
    return board.assign(priority=priority, is_getting_sicker=is_rising & priority.isin(_ALARMING))


def in_order(board: pd.DataFrame) -> pd.DataFrame:
    """By priority, 48-hour risk, NEWS2, then doubt. A release that only ranks has no say."""
    keys = {"group": board["priority"].map(PRIORITIES.index), "is_sound": board["doubts"].isna()}
    ordered = board.assign(**keys).sort_values(
        ["group", "dynamic_48h_risk", "news2_shown", "is_sound", "admission_id"],
        ascending=[True, False, False, True, True],
        na_position="first",
    )
    return ordered.drop(columns=list(keys)).assign(sort_order=np.arange(1, len(board) + 1))
