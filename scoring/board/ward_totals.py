"""The board, counted by ward."""

import pandas as pd


def _is_covered(board: pd.DataFrame) -> pd.Series:
    return ~board["priority"].isin(["end_of_life", "not_covered"])


def _may_be_worse(board: pd.DataFrame) -> pd.Series:
    """Whether a vital sign or a score that could raise the priority is lacking."""
    return _is_covered(board) & (
        board["news2_points"].isna()
        | board["news2_missing"].notna()
        | (board["doubts"].notna() & (board["dynamic_48h_status"] == "withheld"))
    )


def _has_no_trend(board: pd.DataFrame) -> pd.Series:
    no_trend = board["news2_trend"].isna() & board["dynamic_48h_trend"].isna()
    return board["priority"].isin(["high", "raised"]) & no_trend


_COUNTS = {
    "occupied": lambda board: board["sort_order"].notna(),
    "high_priority": lambda board: board["priority"] == "high",
    "priority_unknown": lambda board: _may_be_worse(board) & (board["priority"] != "high"),
    "in_doubt": lambda board: board["doubts"].notna(),
    "set_aside": lambda board: board["set_aside_reason"].notna(),
    "risk_high": lambda board: board["dynamic_48h_band"] == "high",
    "risk_raised": lambda board: board["dynamic_48h_band"] == "raised",
    "risk_low": lambda board: board["dynamic_48h_band"] == "low",
    "rank_only": lambda board: board["dynamic_48h_band"] == "rank_only",
    "unscored": lambda board: board["dynamic_48h_band"] == "unscored",
    "end_of_life": lambda board: board["dynamic_48h_band"] == "end_of_life",
    "risk_rising": lambda board: board["is_getting_sicker"],
    "trend_unknown": lambda board: (
        (_may_be_worse(board) | _has_no_trend(board)) & ~board["is_getting_sicker"]
    ),
    "news2_5_or_more": lambda board: board["news2_shown"] >= 5,
    "without_news2": lambda board: board["news2_points"].isna(),
    "with_oxygen": lambda board: board["on_oxygen"] == 1,
    "in_intensive_care": lambda board: board["level_of_care"] == "icu",
    "with_stale_vitals": lambda board: board["has_stale_vitals"],
    "review_ranked": lambda board: board["review_status"] == "ranked",
    "review_without_cautions": lambda board: (
        (board["review_status"] == "ranked") & board["review_cautions"].isna()
    ),
    "review_unranked": lambda board: board["review_status"] == "unranked",
}


def ward_totals(board: pd.DataFrame, wards: pd.DataFrame) -> pd.DataFrame:
    """Count each listed ward, each other ward with a patient, and the patients with no ward."""
    if len(board):
        flags = pd.DataFrame({name: holds(board) for name, holds in _COUNTS.items()})
        totals = flags.fillna(False).groupby(board["ward"], dropna=False).sum()
        wards = wards.merge(totals.reset_index().astype({"ward": "str"}), "outer", "ward")
    wards = wards.assign(hospital=_hospitals(board, wards))
    counts = wards.reindex(columns=list(_COUNTS)).fillna(0).astype("int32")
    return wards[["ward", "hospital", "beds"]].astype({"beds": "Int32"}).join(counts)


def _hospitals(board: pd.DataFrame, wards: pd.DataFrame) -> pd.Series:
    """Return each ward's listed hospital, or else that of all its patients, or the only one."""
    hospitals, named = wards["hospital"].astype("str"), set(wards["hospital"].dropna())
    if len(board):
        by_ward = board.groupby("ward")["hospital"]
        of_patients = by_ward.first()[by_ward.nunique() == 1]
        hospitals = hospitals.fillna(wards["ward"].map(of_patients).astype("str"))
        # The list of wards may spell a hospital's name otherwise than the admissions do.
        named = named or set(board["hospital"].dropna())
    return hospitals.fillna(min(named)) if len(named | set(hospitals.dropna())) == 1 else hospitals
