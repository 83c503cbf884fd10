"""When an outcome may be counted, for fitting and monitoring alike.

Deaths and discharges come at different speeds, so the outcomes known soonest are a biased sample.
A row therefore counts when its date is old enough, never because its own stay has ended.
"""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from scoring.design import Floats, Mask

KNOWN_OUTCOMES = ("alive", "died", "ecmo_transfer")


class AtHorizon(NamedTuple):
    """`ended` and `died` are by the horizon. A stay that outlasts it needs no known outcome."""

    has_passed: Mask
    is_known: Mask
    ended: Mask
    died: Mask


def at_horizon(
    made_at: pd.Series, hours_to_end: Floats, outcome: pd.Series, horizon: float, as_of: datetime
) -> AtHorizon:
    """`marts.landmark_outcomes` and `reporting.score_outcomes` have this rule for 48 hours."""
    ended = hours_to_end <= horizon
    return AtHorizon(
        has_passed=(made_at + pd.Timedelta(hours=horizon) <= as_of).to_numpy(),
        is_known=~ended | outcome.isin(KNOWN_OUTCOMES).to_numpy(),
        ended=ended,
        died=ended & outcome.isin(["died"]).to_numpy(),
    )


def too_recent(dates: pd.Series, is_open: pd.Series, max_open_share: float) -> Mask:
    """Whether each stay began after the last date whose stays have nearly all ended.

    The open share is made to rise with the date, by pooling neighbours. Taken alone, a recent date
    would pass whenever its few patients all died or left quickly, which selects on outcome.
    """
    if not is_open.any():
        return np.zeros(len(dates), bool)
    day = np.unique(dates.to_numpy(), return_inverse=True)[1]
    stays = np.bincount(day)
    share = isotonic_regression(np.bincount(day, is_open) / stays, weights=stays).x
    return share[day] > max_open_share + 1e-12
