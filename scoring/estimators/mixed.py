"""A random intercept and slope for each patient, by restricted maximum likelihood (REML).

The criterion is profiled over the fixed effects and the residual variance, and minimised over a
Cholesky factor of G/σ² (Bates et al., Journal of Statistical Software 2015;67:1). Patients sampled
on the same days share one set of sums, so the search costs the same for any number of them.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from scoring.blup import CENTRE_DAY, DAYS, MixedModel
from scoring.estimators.design import Floats
from scoring.estimators.errors import ConvergenceError, FitError, TooFewRowsError

# Two fixed effects, three entries of G and σ².
_PARAMETERS = 6
# The criterion can have a second minimum where the level and slope are perfectly correlated.
_STARTS = ((1.0, 0.0, 1.0), (3.0, 0.5, 0.2), (3.0, -0.5, 0.2))


def fit_mixed_model(daily: ArrayLike, name: str = "the test") -> MixedModel:
    """Fit y = (β₀ + b₀) + (β₁ + b₁)(day − 2) + ε, with an unstructured covariance G of b.

    G may be singular: a fit on the boundary is a valid one. `scoring.blup.blup` applies the result.
    Under a singular G each patient's slope follows from their level, so the two are aliased.

    Args:
        daily: Patients by days 0–4, NaN where there is no result, as from `daily_values`.
        name: The test's name, for messages.

    Raises:
        FitError: Too few repeated results, no scatter about the patients' lines, or
            non-convergence.
    """
    grid = np.asarray(daily, dtype=np.float64)
    if grid.ndim != 2 or grid.shape[1] != DAYS or np.isinf(grid).any():
        raise ValueError(f"Expected finite or NaN results of shape (patients, {DAYS}).")
    repeated = np.count_nonzero((~np.isnan(grid)).sum(axis=1) >= 2)
    if repeated < _PARAMETERS:
        raise TooFewRowsError(
            f"Only {repeated} patients have {name} on two or more days, and its mixed model needs "
            f"at least {_PARAMETERS}. Use a longer period or leave out the test."
        )
    centre = float(np.nanmean(grid))
    sums = _Sums(grid - centre)
    if sums.scatter_about_own_lines() <= 1e-12 * sums.squares:
        raise FitError(
            f"No patient has three results of {name} that depart from a straight line, so its "
            "measurement error cannot be estimated. Use a longer period or leave out the test."
        )
    options = {"xatol": 1e-6, "fatol": 1e-10, "maxfev": 3000}
    found = min(
        (
            minimize(
                lambda theta: sums.profile(theta)[0], start, method="Nelder-Mead", options=options
            )
            for start in _STARTS
        ),
        key=lambda result: result.fun,
    )
    if not found.success:
        raise ConvergenceError(
            f"The mixed model for {name} did not converge. Look for extreme values, or use a "
            "longer period."
        )
    _, beta, variance = sums.profile(found.x)
    factor = _factor(found.x)
    (level, covariance), (_, slope) = (variance * factor @ factor.T).tolist()
    return MixedModel(
        beta=(float(beta[0]) + centre, float(beta[1])),
        G=((level, covariance), (covariance, slope)),
        sigma2=variance,
    )


def _factor(theta: Floats) -> Floats:
    # Signs are left free, which turns a zero variance into an ordinary, interior minimum.
    return np.array([[theta[0], 0.0], [theta[1], theta[2]]])


class _Sums:
    """For each pattern of sampled days: ZᵀZ, its patients, and their sums of s = Zᵀy and ssᵀ."""

    def __init__(self, grid: Floats) -> None:
        z = np.column_stack([np.ones(DAYS), np.arange(DAYS) - CENTRE_DAY])
        seen, results = ~np.isnan(grid), np.nan_to_num(grid)
        _, first, pattern = np.unique(
            seen @ 2 ** np.arange(DAYS), return_index=True, return_inverse=True
        )
        by_pattern = [results[pattern == k] @ z for k in range(len(first))]
        self.gram = np.einsum("pd,di,dj->pij", seen[first], z, z)
        self.patients = np.bincount(pattern)
        self.first_moment = np.array([s.sum(axis=0) for s in by_pattern])
        self.second_moment = np.array([s.T @ s for s in by_pattern])
        self.squares = float((results**2).sum())
        self.freedom = int(seen.sum()) - 2

    def scatter_about_own_lines(self) -> float:
        return self.squares - float((np.linalg.pinv(self.gram) * self.second_moment).sum())

    def profile(self, theta: Floats) -> tuple[float, Floats, float]:
        """Return the REML criterion per result, less a constant, and the best β and σ²."""
        factor = _factor(theta)
        inner = np.eye(2) + factor.T @ self.gram @ factor
        absorbed = factor @ np.linalg.inv(inner) @ factor.T
        left = np.eye(2) - self.gram @ absorbed
        information = np.einsum("p,pij->ij", self.patients, left @ self.gram)
        moment = np.einsum("pij,pj->i", left, self.first_moment)
        beta = np.linalg.solve(information, moment)
        residual = self.squares - (absorbed * self.second_moment).sum() - beta @ moment
        determinants = (
            self.patients @ np.linalg.slogdet(inner)[1] + np.linalg.slogdet(information)[1]
        )
        criterion = determinants / self.freedom + np.log(residual) if residual > 0 else np.inf
        return float(criterion), beta, float(residual / self.freedom)
