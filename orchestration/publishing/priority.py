"""Each inpatient's band and present state, and the order in which the board shows them."""

from datetime import datetime

import numpy as np
import pandas as pd

from orchestration.settings import Settings
from orchestration.times import to_local

# Whoever the scores cannot vouch for comes before everyone whom they call low.
PRIORITIES = ("high", "no_scores", "raised", "end_of_life", "not_covered", "partly_scored", "low")


def first_that_holds(
    index: pd.Index, conditions: dict[str, pd.Series], otherwise: str
) -> pd.Series:
    holds = [condition.fillna(False).to_numpy(bool) for condition in conditions.values()]
    return pd.Series(np.select(holds, list(conditions), otherwise), index, dtype="str")


def present_state(board: pd.DataFrame, as_of: datetime, settings: Settings) -> pd.DataFrame:
    risk = board["dynamic_48h_risk"].astype(float)
    band = first_that_holds(
        board.index,
        {
            "end_of_life": board["end_of_life_care"] == 1,
            "rank_only": board["dynamic_48h_status"] == "rank_only",
            "high": risk >= settings.board.high_risk,
            "raised": risk >= settings.board.raised_risk,
            "low": risk.notna(),
        },
        "unscored",
    )
    vitals_age = (as_of - board["vitals_at"]) / pd.Timedelta(hours=1)
    admitted = board["admitted_at"].dt.tz_localize("UTC").dt.tz_convert(settings.zone)
    today = pd.Timestamp(to_local(as_of, settings.zone).date())
    day_of_stay = (today - admitted.dt.tz_localize(None).dt.normalize()).dt.days
    return pd.DataFrame(
        {
            "dynamic_48h_band": band,
            "priority": _priority(board, band),
            "vitals_age_hours": vitals_age,
            "has_stale_vitals": ~(vitals_age <= settings.board.stale_vitals_hours),
            "day_of_stay": day_of_stay.astype("Int32"),
        }
    )


def _priority(board: pd.DataFrame, band: pd.Series) -> pd.Series:
    news2 = board["news2_band"]
    has_risk = band.isin(["high", "raised", "low"])
    is_alarming = news2.isin(["medium", "low-medium"]) | board["news2_later_alert"].notna()
    return first_that_holds(
        board.index,
        {
            "end_of_life": band == "end_of_life",
            "not_covered": board["news2_status"] == "not_eligible",
            "high": (band == "high") | (news2 == "high"),
            "no_scores": ~has_risk & news2.isna(),
            "raised": (band == "raised") | is_alarming,
            "partly_scored": ~has_risk | news2.isna(),
        },
        "low",
    )


def in_order(board: pd.DataFrame) -> pd.DataFrame:
    """By priority, 48-hour risk, then NEWS2. A release that only ranks has no say."""
    ordered = board.assign(group=board["priority"].map(PRIORITIES.index)).sort_values(
        ["group", "dynamic_48h_risk", "news2_points", "admission_id"],
        ascending=[True, False, False, True],
        na_position="first",
    )
    return ordered.drop(columns="group").assign(sort_order=np.arange(1, len(board) + 1))
