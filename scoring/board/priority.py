"""Each inpatient's band and priority, and the order in which the board shows them."""

import numpy as np
import pandas as pd

from scoring.board.bands import banded, site_bands
from scoring.board.conditions import first_that_holds
from scoring.board.thresholds import BoardSettings
from scoring.models import dynamic_48h, news2

# The two models that decide the priority.
RISK, NEWS2 = dynamic_48h.MODEL, news2.MODEL
# A patient whose scores are incomplete comes before everyone whose scores are low.
PRIORITIES = ("high", "no_scores", "raised", "end_of_life", "not_covered", "partly_scored", "low")
_ALARMING = ["high", "raised"]


def risk_band(board: pd.DataFrame, thresholds: BoardSettings) -> pd.Series:
    band = banded(board["dynamic_48h_risk"].astype(float), site_bands(thresholds))
    band = band.fillna("unscored").mask(board["dynamic_48h_status"] == "rank_only", "rank_only")
    return band.mask(board["end_of_life_care"] == 1, "end_of_life")


def with_priority(board: pd.DataFrame) -> pd.DataFrame:
    band, vitals = board["dynamic_48h_band"], board["news2_priority"]
    has_risk = band.isin([*_ALARMING, "low"])
    priority = first_that_holds(
        {
            "end_of_life": band == "end_of_life",
            "not_covered": board["news2_status"] == "not_eligible",
            "high": (band == "high") | (vitals == "high"),
            "no_scores": ~has_risk & vitals.isna(),
            "raised": (band == "raised") | (vitals == "raised"),
            "partly_scored": ~has_risk | board["news2_points"].isna() | board["doubts"].notna(),
        },
        "low",
    )
    is_rising = (band.isin(_ALARMING) & (board["dynamic_48h_trend"] == "rising")) | (
        vitals.isin(_ALARMING) & (board["news2_trend"] == "rising")
    )
    return board.assign(priority=priority, is_getting_sicker=is_rising & priority.isin(_ALARMING))


def in_order(board: pd.DataFrame) -> pd.DataFrame:
    """Sort by priority, 48-hour risk, NEWS2, then doubt. A rank without a risk is ignored."""
    keys = {"group": board["priority"].map(PRIORITIES.index), "is_sound": board["doubts"].isna()}
    ordered = board.assign(**keys).sort_values(
        ["group", "dynamic_48h_risk", "news2_shown", "is_sound", "admission_id"],
        ascending=[True, False, False, True, True],
        na_position="first",
    )
    return ordered.drop(columns=list(keys)).assign(sort_order=np.arange(1, len(board) + 1))
