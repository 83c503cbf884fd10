"""How each inpatient's 48-hour score has changed in a day."""

from datetime import datetime

import numpy as np
import pandas as pd

# Scores older than this play no part.
LOOK_BACK = pd.Timedelta(hours=48)
COLUMNS = ["admission_id", "prediction_time", "release_id", "linear_predictor", "risk"]

_DAY = pd.Timedelta(hours=24)
# A change of about a fifth in the hazard. Routine measurements vary by less.
_STEADY_WITHIN = 0.2
# A tiny risk can double and still be unimportant.
_STEADY_RISK_WITHIN = 0.001


def risk_trend(now: pd.DataFrame, earlier: pd.DataFrame, as_of: datetime) -> pd.DataFrame:
    """Compare each score with the one nearest to 24 hours ago, if the same release made both.

    Both frames have `COLUMNS`. The result is indexed by admission.
    """
    now = now.set_index("admission_id")
    before = a_day_before(earlier[earlier["linear_predictor"].notna()], as_of).reindex(now.index)
    comparable = before["release_id"].astype("str") == now["release_id"].astype("str")
    predictor = now["linear_predictor"].astype(float)
    change = (predictor - before["linear_predictor"]).where(comparable)
    risk_change = (now["risk"] - before["risk"]).where(comparable).astype(float)
    change = change.mask(risk_change.abs() < _STEADY_RISK_WITHIN, 0)
    limits = [-np.inf, -_STEADY_WITHIN, _STEADY_WITHIN, np.inf]
    trend = pd.cut(change.astype(float), limits, labels=["falling", "steady", "rising"])
    return pd.DataFrame(
        {
            "linear_predictor": predictor,
            "rank": predictor.rank(method="min", ascending=False).astype("Int32"),
            "trend": trend.astype("str"),
            "risk_change": risk_change,
        }
    )


def a_day_before(scores: pd.DataFrame, as_of: datetime) -> pd.DataFrame:
    """Return each admission's score nearest to 24 hours ago, if it has one within 12 hours."""
    scores = scores.assign(distance=(scores["prediction_time"] - (as_of - _DAY)).abs())
    near = scores[scores["distance"] <= _DAY / 2]
    nearest = near.sort_values(["distance", "prediction_time"]).drop_duplicates("admission_id")
    return nearest.set_index("admission_id")
