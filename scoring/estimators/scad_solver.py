"""Solving the group SCAD problem at one penalty after another.

Each solution is a fixed point of the update in Fu's R package crrp. It is reached by Newton steps
on the Gram matrix of the columns in play, which needs few passes over the rows.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np

from scoring.estimators.design import Floats, Ints, chunks, weighted_gram
from scoring.estimators.risk_sets import Likelihood, RiskSets
from scoring.estimators.scad_groups import Groups, cycle

# The tolerance is relative, except for standardised coefficients smaller than this.
_SMALL_COEFFICIENT = 0.01
_MIN_STEP = 2.0**-20
_MIN_STRIDE = 1 / 16
_MAX_SWEEPS = 50
# The Gram matrix costs most of a step, so it is kept until the rows' weights move by this share.
_STALE_WEIGHTS = 0.03


@dataclass(frozen=True)
class ScadSettings:
    """How to run the path. The defaults are crrp's, apart from `patience`.

    Attributes:
        gamma: SCAD's concavity, above 2.
        steps: How many values of λ there are, log-spaced from the smallest that zeroes every
            group down to `min_ratio` times that.
        patience: End the path after this many λ in a row whose BIC is clearly above the best so
            far: by more than two coefficients' worth, in a larger model. `None` runs it all.
        rescale: Apply the thresholds to each coefficient times its curvature, as crrp does.
            `False` applies them to the coefficient, as the nominal objective and comprisk do.
    """

    gamma: float = 2.7
    steps: int = 50
    min_ratio: float = 0.001
    tolerance: float = 0.001
    max_iterations: int = 1000
    patience: int | None = 8
    rescale: bool = True

    def __post_init__(self) -> None:
        if self.gamma <= 2:
            raise ValueError(f"SCAD needs a gamma above 2, got {self.gamma}.")
        if self.steps < 2 or not 0 < self.min_ratio < 1:
            raise ValueError("The path needs at least 2 steps, and a min_ratio between 0 and 1.")
        if self.tolerance <= 0 or (self.patience is not None and self.patience < 1):
            raise ValueError("The tolerance and the patience must be positive.")


@dataclass(frozen=True)
class _Information:
    members: Ints
    weights: Floats
    matrix: Floats
    curvature: Floats


class Solver:
    """The current solution, with the likelihood and score there. Derivatives are per row."""

    def __init__(
        self, values: Floats, sets: RiskSets, groups: Groups, settings: ScadSettings
    ) -> None:
        self.values, self.sets, self.groups, self.settings = values, sets, groups, settings
        self.rows = values.shape[1]
        self._known: _Information | None = None
        self._move_to(np.zeros(groups.basis.shape[1]), sets.likelihood(np.zeros(self.rows)))

    def penalties(self) -> list[float]:
        ratios = np.geomspace(1, self.settings.min_ratio, self.settings.steps)
        return (self.groups.norms(self.score).max() * ratios).tolist()

    def solve(self, penalty: float, iterations: int) -> bool:
        """Move to the solution at this penalty, and say whether it was reached."""
        stride, last, drift = 1.0, np.zeros_like(self.point), _STALE_WEIGHTS
        for _ in range(iterations):
            # Any other group is zero and would stay so. This is checked anew at every step.
            active = (self.groups.norms(self.point) > 0) | (self.groups.norms(self.score) > penalty)
            if not active.any():
                return True
            members = self.groups.members(active)
            information, curvature = self._information(members, drift)
            target = self.point.copy()
            target[members] = cycle(
                self.point[members],
                self.score[members],
                information,
                curvature,
                self.groups.sizes[active],
                penalty=penalty,
                gamma=self.settings.gamma,
                rescale=self.settings.rescale,
                sweeps=ceil(_MAX_SWEEPS * stride**2),
                precision=self.settings.tolerance * _SMALL_COEFFICIENT,
            )
            step = target - self.point
            scale = np.maximum(np.abs(self.groups.basis @ self.point), _SMALL_COEFFICIENT)
            if np.all(np.abs(self.groups.basis @ step) <= self.settings.tolerance * scale):
                # The fixed point depends on the curvatures, so they must be the present ones.
                if self._drift() > self.settings.tolerance / 10:
                    drift = 0
                    continue
                if np.any((target == 0) != (self.point == 0)):
                    self._move_to(target, self._likelihood(target))
                return True
            # The curvatures move with the coefficients, so full steps can swing to and fro.
            swung = step @ last < -0.5 * (last @ last)
            stride, last = min(max(stride * (0.5 if swung else 1.2), _MIN_STRIDE), 1.0), step
            drift = _STALE_WEIGHTS if stride == 1 else 0
            bend = float(step[members] @ information @ step[members])
            if not self._advance(step, stride, bend):
                break
        return False

    def unshrunk_columns(self, penalty: float) -> Ints:
        """Return the columns of the groups that are too large for the penalty to act on."""
        members = self.groups.members(self.groups.norms(self.point) > 0)
        size = self.point.copy()
        if self.settings.rescale and len(members):
            size[members] *= self._information(members, 0)[1]
        free = self.groups.members(self.groups.norms(size) > self.settings.gamma * penalty)
        return np.flatnonzero(self.groups.basis[:, free].any(axis=1))

    def _advance(self, step: Floats, stride: float, bend: float) -> bool:
        """Go along `step`, halving it while the likelihood falls well short of its model."""
        while stride >= _MIN_STEP:
            point = self.point + stride * step
            at = self._likelihood(point)
            least = stride * (self.score @ step) - 0.75 * stride * bend
            if (at.value - self.at.value) / self.rows >= least - 1e-13:
                self._move_to(point, at)
                return True
            stride /= 2
        return False

    def _likelihood(self, point: Floats) -> Likelihood:
        coefficients = self.groups.basis @ point
        used = np.flatnonzero(coefficients)
        if 3 * len(used) > len(coefficients):
            return self.sets.likelihood(coefficients @ self.values)
        parts = [coefficients[used] @ self.values[used, rows] for rows in chunks(self.rows)]
        return self.sets.likelihood(np.concatenate(parts))

    def _move_to(self, point: Floats, at: Likelihood) -> None:
        self.point, self.at = point, at
        self._expected = self.sets.expected_deaths(at)
        self.score = self.values @ (self.sets.died - self._expected) @ self.groups.basis / self.rows
        self._weights = self.sets.row_information(at, self._expected)

    def _drift(self) -> float:
        """Return the share by which the weights have moved since the information was computed."""
        if self._known is None:
            return np.inf
        return float(np.abs(self._weights - self._known.weights).sum() / self._weights.sum())

    def _information(self, members: Ints, drift: float) -> tuple[Floats, Floats]:
        """Return the information about these coefficients, and crrp's curvature vⱼ of each."""
        known = self._known
        if known is None or not np.array_equal(known.members, members) or self._drift() > drift:
            columns = np.flatnonzero(self.groups.basis[:, members].any(axis=1))
            basis = self.groups.basis[np.ix_(columns, members)]
            weights = self._weights
            gram = basis.T @ weighted_gram(self.values, weights, columns) @ basis / self.rows
            # The likelihood ignores a shift common to all rows. Allowing for that cuts the
            # number of steps several-fold, and moves no fixed point.
            mean = (self.values @ weights)[columns] @ basis / self.rows
            information = gram - np.outer(mean, mean) / max(weights.mean(), 1e-300)
            curvature = np.maximum(np.diag(gram), 1e-300)
            known = self._known = _Information(members, weights, information, curvature)
        return known.matrix, known.curvature
