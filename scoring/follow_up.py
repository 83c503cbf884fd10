"""When an outcome may be counted, for fitting and monitoring alike.

Deaths and discharges come at different speeds, so the outcomes known soonest are a biased sample.
A row therefore counts when its date is old enough, never because its own stay has ended.
"""

from enum import StrEnum, auto

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from scoring.design import Mask

KNOWN_OUTCOMES = ("alive", "died", "ecmo_transfer")


class Event(StrEnum):
    """What followed a score within its horizon. The dbt macro `event_within` decides."""

    PENDING = auto()
    CENSORED = auto()
    DEATH = auto()
    DISCHARGE = auto()
    ECMO_TRANSFER = auto()
    UNKNOWN = auto()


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
