"""Estimates with 95% confidence intervals."""

from dataclasses import dataclass
from math import nan

import numpy as np
from scipy.special import betaincinv, ndtri

from scoring.estimators.design import Floats

TAIL = 0.025
_Z = float(ndtri(1 - TAIL))


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. The limits are NaN where the data give none."""

    value: float
    low: float = nan
    high: float = nan


def wald(value: float, variance: float) -> Estimate:
    """Return the normal interval."""
    margin = _Z * np.sqrt(variance)
    return Estimate(float(value), float(value - margin), float(value + margin))


def log_wald(ratio: float, log_variance: float) -> Estimate:
    """Return the interval of a positive ratio whose logarithm is normal."""
    limits = wald(np.log(ratio), log_variance)
    return Estimate(float(ratio), float(np.exp(limits.low)), float(np.exp(limits.high)))


def clopper_pearson(hits: int, total: int) -> Estimate:
    """Return a proportion with its exact interval (Clopper and Pearson, Biometrika 1934;26:404)."""
    if not total:
        return Estimate(nan)
    low = betaincinv(hits, total - hits + 1, TAIL) if hits else 0.0
    high = betaincinv(hits + 1, total - hits, 1 - TAIL) if hits < total else 1.0
    return Estimate(hits / total, float(low), float(high))


def wilson(share: Floats, total: Floats) -> tuple[Floats, Floats]:
    """Return the score interval of each proportion (Wilson, JASA 1927;22:209)."""
    weight = _Z**2 / total
    margin = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = ((share + weight / 2 + side) / (1 + weight) for side in (-margin, margin))
    return np.clip(low, 0, share), np.clip(high, share, 1)
