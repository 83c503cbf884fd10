"""Estimates with 95% confidence intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import nan

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri

from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.design import Floats
from scoring.evaluation.inputs import UndefinedMeasureError

_TAIL = 0.025
_Z = float(ndtri(1 - _TAIL))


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
    low = betaincinv(hits, total - hits + 1, _TAIL) if hits else 0.0
    high = betaincinv(hits + 1, total - hits, 1 - _TAIL) if hits < total else 1.0
    return Estimate(hits / total, float(low), float(high))


def wilson(share: Floats, total: Floats) -> tuple[Floats, Floats]:
    """Return the score interval of each proportion (Wilson, JASA 1927;22:209)."""
    weight = _Z**2 / total
    margin = np.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = ((share + weight / 2 + side) / (1 + weight) for side in (-margin, margin))
    return np.clip(low, 0, share), np.clip(high, share, 1)


def bootstrap_intervals(
    measures: Callable[[Floats], Mapping[str, float]],
    rows: int,
    *,
    seed: int,
    samples: int = 200,
    clusters: ArrayLike | None = None,
) -> dict[str, Estimate]:
    """Return percentile intervals from resampling whole clusters.

    `measures` takes each row's weight and returns named figures. Samples on which it raises
    `UndefinedMeasureError` are left out. There are no limits if that is most of them, or if there
    is only one cluster.
    """
    observed = measures(np.ones(rows))
    replicates = []
    for weights in bootstrap_weights(rows, samples, seed, clusters):
        try:
            figures = measures(weights)
        except UndefinedMeasureError:
            continue
        replicates.append([figures[name] for name in observed])
    one_cluster = clusters is not None and len(np.unique(np.asarray(clusters))) == 1
    if one_cluster or len(replicates) <= samples / 2:
        return {name: Estimate(value) for name, value in observed.items()}
    limits = np.quantile(replicates, [_TAIL, 1 - _TAIL], axis=0).T.tolist()
    return {
        name: Estimate(value, *pair)
        for (name, value), pair in zip(observed.items(), limits, strict=True)
    }
