"""Which live scores can be judged yet, and whether the patient died."""

from datetime import datetime

import pandas as pd

from scoring.follow_up import KNOWN_OUTCOMES, Event, too_recent
from scoring.release import Release

SHORTEST_WAIT = pd.Timedelta(days=14)
# Looser than a fit's, so that a few stays whose end never arrives cannot silence the alarm.
_MAX_OPEN_SHARE = 0.05


def with_outcomes(scores: pd.DataFrame, release: Release, as_of: datetime) -> pd.DataFrame:
    """Add `has_result`, `is_judged` and `died` to one release's scores.

    `scores` has prediction_time, its local `date`, linear_predictor, ended_at and outcome. For a
    release with a horizon it also has the `event` within that.
    """
    made_at, ended_at, outcome = scores["prediction_time"], scores["ended_at"], scores["outcome"]
    if release.horizon_hours:
        is_mature = ~scores["event"].isin([Event.PENDING, Event.UNKNOWN])
        died = scores["event"] == Event.DEATH
    else:
        is_recent = too_recent(scores["date"], ended_at.isna(), _MAX_OPEN_SHARE)
        is_mature = (made_at + SHORTEST_WAIT <= as_of) & ~is_recent & outcome.isin(KNOWN_OUTCOMES)
        died = outcome == "died"
    has_result = scores["linear_predictor"].notna()
    is_judged = has_result & is_mature
    return scores.assign(has_result=has_result, is_judged=is_judged, died=is_judged & died)
