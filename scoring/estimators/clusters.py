"""Rows that belong to one patient: resampling them together, and variances that allow for it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.design import Floats, Ints


def cluster_codes(clusters: ArrayLike | None, rows: int) -> Ints:
    """Number the clusters from 0, in sorted order. By default each row is its own."""
    if clusters is None:
        return np.arange(rows)
    labels = np.asarray(clusters)
    if labels.shape != (rows,):
        raise ValueError(f"Expected clusters of shape ({rows},), got {labels.shape}.")
    return np.unique(labels, return_inverse=True)[1]


def bootstrap_weights(
    rows: int, samples: int, seed: int, clusters: ArrayLike | None = None
) -> Iterator[Floats]:
    """Yield, for each bootstrap sample of whole clusters, how often each row was drawn."""
    codes = cluster_codes(clusters, rows)
    count = int(codes.max()) + 1
    generator = np.random.default_rng(seed)
    for _ in range(samples):
        drawn = np.bincount(generator.integers(count, size=count), minlength=count)
        yield drawn[codes].astype(np.float64)


def sum_covariance(contributions: Floats, clusters: ArrayLike | None) -> Floats:
    """Estimate the covariance of totals from each row's zero-sum contribution to them.

    `contributions` is (totals, rows). This is the filling of the sandwich estimator (Liang and
    Zeger, Biometrika 1986;73:13), times G/(G − 1) when there are G clusters. One cluster gives NaN.
    """
    if clusters is None:
        return contributions @ contributions.T
    codes = cluster_codes(clusters, contributions.shape[1])
    totals = np.array([np.bincount(codes, weights=row) for row in contributions])
    count = totals.shape[1]
    return totals @ totals.T * (count / (count - 1) if count > 1 else np.nan)
