"""Which scores can be judged yet.

Deaths and discharges come at different speeds, so the outcomes known soonest are a biased sample.
A score is therefore judged when its date is old enough, never because its own stay has ended.
"""

from datetime import datetime

import pandas as pd

from scoring.fitting.eligibility import too_recent
from scoring.release import Release

SHORTEST_WAIT = pd.Timedelta(days=14)
# Looser than a fit's, so that a few stays whose end never arrives cannot silence the alarm.
_MAX_OPEN_SHARE = 0.05


def with_outcomes(scores: pd.DataFrame, release: Release, as_of: datetime) -> pd.DataFrame:
    """Add `has_result`, `is_judged` and `died` to one release's scores.

    `scores` has prediction_time, its local `date`, linear_predictor, ended_at and outcome.
    """
    made_at, ended_at = scores["prediction_time"], scores["ended_at"]
    is_known = scores["outcome"].isin(["alive", "died", "ecmo_transfer"])
    died = scores["outcome"] == "died"
    if release.horizon_hours:
        horizon = made_at + pd.Timedelta(hours=release.horizon_hours)
        ended = ended_at <= horizon
        is_judged, died = (horizon <= as_of) & (is_known | ~ended), died & ended
    else:
        is_recent = too_recent(scores["date"], ended_at.isna(), _MAX_OPEN_SHARE)
        is_judged = (made_at + SHORTEST_WAIT <= as_of) & ~is_recent & is_known
    has_result = scores["linear_predictor"].notna()
    is_judged &= has_result
    return scores.assign(has_result=has_result, is_judged=is_judged, died=died & is_judged)
