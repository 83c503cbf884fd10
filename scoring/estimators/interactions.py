"""Forward search for two-way interactions in a logistic model.

After Faisal et al., BMJ Open 2022, who keep every main effect and each interaction with
p < 0.001. They state neither direction nor test: this is forward selection by likelihood ratio.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, log_ndtr

from scoring.estimators.design import Floats, chunks, weighted_gram
from scoring.estimators.errors import ColumnError, ConvergenceError, SeparationError
from scoring.estimators.logistic import LogisticFit, LogisticProblem, fit_logistic

# A pair is refitted if its score statistic, times this, would beat the best pair so far...
_SCREEN_MARGIN = 1.5
# ...until this many have been refitted and one of them qualifies.
_CONFIRMATIONS = 5
_ALIASED_INFORMATION = 1e-8

Products = tuple[tuple[int, int], ...]
Pair = tuple[int, int]


@dataclass(frozen=True)
class InteractionSearch:
    """The pairs of columns to multiply, in order of entry, and the fit to `with_products`."""

    products: Products
    fit: LogisticFit

    def risk(self, x: ArrayLike) -> Floats:
        """Predict from the main-effect columns."""
        return self.fit.risk(with_products(x, self.products))


def with_products(x: ArrayLike, products: Products) -> Floats:
    """Append the product of each pair of columns to `x`."""
    matrix = np.asarray(x, dtype=np.float64)
    return np.column_stack([matrix, *(matrix[:, a] * matrix[:, b] for a, b in products)])


def search_interactions(
    x: ArrayLike,
    outcome: ArrayLike,
    variables: Sequence[Sequence[int]],
    *,
    weights: ArrayLike | None = None,
    alpha: float = 0.001,
    names: Sequence[str] | None = None,
) -> InteractionSearch:
    """Add the pair of variables with the smallest p-value for as long as that is below `alpha`.

    Each round screens all pairs by Rao's score test and refits the best few. A pair is skipped
    whole if any of its columns is aliased or separates the outcome.

    Args:
        variables: The columns of each variable that may interact. A categorical one has several.
        weights, names: As in `fit_logistic`.

    Raises:
        FitError: The main effects cannot be fitted.
    """
    search = _Search(LogisticProblem(x, outcome, weights, names=names), variables)
    models: list[Products] = [()]
    while added := search.add_best(alpha):
        models.append(models[-1] + added)
    while True:
        products = models.pop()
        labels = names and [*names, *(" × ".join(names[j] for j in pair) for pair in products)]
        try:
            fit = fit_logistic(with_products(x, products), outcome, weights=weights, names=labels)
        except (ColumnError, ConvergenceError):
            # A pair that all but separates can pass in standard units, and fail in its own.
            if not products:
                raise
        else:
            return InteractionSearch(products, fit)


class _Search:
    """The model so far. Its products are of standardised columns, which spans the same space."""

    def __init__(self, problem: LogisticProblem, variables: Sequence[Sequence[int]]) -> None:
        self.problem, self.values = problem, problem.values
        self.point, self.log_likelihood = problem.fit()
        self.candidates: dict[Pair, Products] = {
            (a, b): tuple(product(variables[a], variables[b]))
            for a, b in combinations(range(len(variables)), 2)
        }

    def add_best(self, alpha: float) -> Products:
        """Add the most significant pair below `alpha`, if any, and return its products."""
        columns = self.problem.design.values
        best, best_log_p, confirmed = None, np.log(alpha), 0
        for hoped_log_p, pair in sorted(self._screen()):
            if hoped_log_p >= best_log_p or (best and confirmed >= _CONFIRMATIONS):
                break
            products = self.candidates[pair]
            values = np.vstack([self.values, *(columns[a] * columns[b] for a, b in products)])
            try:
                point, value = self.problem.maximise(values, np.pad(self.point, (0, len(products))))
            except (SeparationError, ConvergenceError):
                del self.candidates[pair]  # It would separate in any larger model too.
                continue
            confirmed += 1
            chi_square = 2 * (value - self.log_likelihood)
            if (log_p := float(_log_p(chi_square, len(products)))) < best_log_p:
                best, best_log_p = (pair, values, point, value), log_p
        if best is None:
            return ()
        pair, self.values, self.point, self.log_likelihood = best
        return self.candidates.pop(pair)

    def _screen(self) -> list[tuple[float, Pair]]:
        """Return the log p-value that each pair might reach, leaving out aliased pairs."""
        _, score, information = self.problem.terms(self.values, self.point)
        covariance = np.linalg.inv(weighted_gram(self.values, information))
        hopes: list[tuple[float, Pair]] = []
        for size in {len(products) for products in self.candidates.values()}:
            pairs = [pair for pair, products in self.candidates.items() if len(products) == size]
            gradient, own, shared = self._product_sums(pairs, score, information)
            spread, axes = np.linalg.eigh(own - shared @ covariance @ shared.mT)
            usable = spread[:, 0] > _ALIASED_INFORMATION * np.trace(own, axis1=1, axis2=2)
            rotated = np.einsum("pij,pi->pj", axes[usable], gradient[usable])
            log_p = _log_p(_SCREEN_MARGIN * (rotated**2 / spread[usable]).sum(axis=1), size)
            hopes += zip(log_p.tolist(), (pairs[i] for i in np.flatnonzero(usable)), strict=True)
        return hopes

    def _product_sums(
        self, pairs: list[Pair], score: Floats, information: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Return Zᵀs, ZᵀWZ and ZᵀWX for each pair's products Z, which are never held whole."""
        first, second = np.array([self.candidates[pair] for pair in pairs]).transpose(2, 0, 1)
        roots = np.sqrt(np.maximum(information, 1e-300))
        own = np.zeros((*first.shape, first.shape[1]))
        against = np.vstack([score / roots, self.values * roots])
        crossed = np.zeros((first.size, len(against)))
        for rows in chunks(len(roots), 512):
            columns = self.problem.design.values[:, rows]
            block = (columns * roots[rows])[first]
            block *= columns[second]
            own += block @ block.mT
            crossed += block.reshape(first.size, -1) @ against[:, rows].T
        sums = crossed.reshape(*first.shape, -1)
        return sums[..., 0], own, sums[..., 1:]


def _log_p(chi_square: ArrayLike, degrees: int) -> Floats:
    """Return the log of χ²'s upper tail, still in order where the tail itself underflows."""
    statistic = np.maximum(chi_square, 0.0)
    tail = chdtrc(degrees, statistic)
    with np.errstate(divide="ignore"):
        return np.where(tail > 0, np.log(tail), log_ndtr(-np.sqrt(statistic)))
