"""Which live scores can be judged yet, and whether the patient died."""

from datetime import datetime

import pandas as pd

from scoring.follow_up import KNOWN_OUTCOMES, at_horizon, too_recent
from scoring.release import Release

SHORTEST_WAIT = pd.Timedelta(days=14)
# Looser than a fit's, so that a few stays whose end never arrives cannot silence the alarm.
_MAX_OPEN_SHARE = 0.05


def with_outcomes(scores: pd.DataFrame, release: Release, as_of: datetime) -> pd.DataFrame:
    """Add `has_result`, `is_judged` and `died` to one release's scores.

    `scores` has prediction_time, its local `date`, linear_predictor, ended_at and outcome.
    """
    made_at, ended_at, outcome = scores["prediction_time"], scores["ended_at"], scores["outcome"]
    if release.horizon_hours:
        hours = ((ended_at - made_at) / pd.Timedelta(hours=1)).to_numpy()
        fate = at_horizon(made_at, hours, outcome, release.horizon_hours, as_of)
        is_mature, died = fate.has_passed & fate.is_known, fate.died
    else:
        is_recent = too_recent(scores["date"], ended_at.isna(), _MAX_OPEN_SHARE)
        is_mature = (made_at + SHORTEST_WAIT <= as_of) & ~is_recent & outcome.isin(KNOWN_OUTCOMES)
        died = outcome == "died"
    has_result = scores["linear_predictor"].notna()
    is_judged = has_result & is_mature
    return scores.assign(has_result=has_result, is_judged=is_judged, died=is_judged & died)
