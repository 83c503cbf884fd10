"""The Fine-Gray model with a group SCAD penalty, chosen by BIC.

Fu, Parikh and Zhou, Lifetime Data Analysis 2017;23:353, as used by Wiegand et al., BMJ Open
2022;12:e060026.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scoring.estimators.design import (
    Flags,
    Floats,
    Ints,
    as_matrix,
    label,
    require_rows,
    standardise,
)
from scoring.estimators.errors import ConvergenceError, SeparationError
from scoring.estimators.newton import maximise_one
from scoring.estimators.risk_sets import RiskSets
from scoring.estimators.scad_groups import Groups
from scoring.estimators.scad_solver import ScadSettings, Solver

# Each failure spoils the next penalty's start.
_MAX_FAILURES_IN_A_ROW = 2
# Well past the lowest BIC, one slow penalty could otherwise cost more than the whole path.
_HOPELESS_ITERATIONS = 40


@dataclass(frozen=True)
class ScadPath:
    """One entry per λ, descending. Coefficients are in original units, with copies summed."""

    penalties: Floats
    coefficient_path: Floats  # (penalties, columns)
    bic: Floats
    converged: Flags

    @property
    def best(self) -> int:
        """The position of the lowest BIC among the converged solutions."""
        return int(np.argmin(np.where(self.converged, self.bic, np.inf)))

    @property
    def coefficients(self) -> Floats:
        """The chosen coefficients, which may all be zero. `baseline_hazard` completes the model."""
        return self.coefficient_path[self.best]


def fit_scad_path(
    x: ArrayLike,
    time: ArrayLike,
    status: ArrayLike,
    groups: Sequence[Sequence[int]] | None = None,
    settings: ScadSettings | None = None,
    *,
    names: Sequence[str] | None = None,
    progress: Callable[[int], None] = lambda step: None,
) -> ScadPath:
    """Fit along a descending path of penalties, each from the last one's solution.

    BIC is −2ℓ + ln(rows) × the number of non-zero columns. Constant columns get zero. The work
    needs memory for one copy of `x`, however the groups overlap. The path ends early when
    `settings.patience` runs out, when it reaches as many coefficients as deaths, or when two
    penalties in a row fail to converge.

    Args:
        x, time, status, names: As in `fit_fine_gray`.
        groups: The columns of each group. They may overlap, and must cover every column. By
            default each column is a group.
        progress: Told the number of each penalty as its turn comes.

    Raises:
        SeparationError: The chosen model has a coefficient that is really infinite, such as that
            of a flag under which nobody dies. Its `columns` are the ones to leave out.
        FitError: Too few rows or deaths, or no convergence where the choice of model needs it.
    """
    settings = settings or ScadSettings()
    matrix = as_matrix(x, np.size(time))
    require_rows(len(matrix), 1)
    sets = RiskSets(time, status)
    design = standardise(matrix, names)
    singletons = [[j] for j in range(matrix.shape[1])]
    solver = Solver(design.values, sets, Groups(design, groups or singletons), settings)

    cost = np.log(len(matrix))
    records: list[tuple[float, Floats, float, bool]] = []
    best_bic, best_size, past_best, failures = np.inf, 0, 0, 0
    unshrunk = np.empty(0, np.intp)
    for step, penalty in enumerate(solver.penalties(), start=1):
        progress(step)
        is_hopeless = settings.patience is not None and past_best > settings.patience / 2
        limit = _HOPELESS_ITERATIONS if is_hopeless else settings.max_iterations
        converged = solver.solve(penalty, min(limit, settings.max_iterations))
        coefficients = solver.groups.basis @ solver.point / design.scale
        size = int(np.count_nonzero(coefficients))
        if size >= sets.deaths.sum():
            break
        bic = -2 * solver.at.value + size * cost
        records.append((penalty, coefficients, bic, converged))
        if converged and bic < best_bic:
            best_bic, best_size, unshrunk = bic, size, solver.unshrunk_columns(penalty)
        past_best = past_best + 1 if bic > best_bic + 2 * cost and size > best_size else 0
        failures = 0 if converged else failures + 1
        if past_best == settings.patience or failures == _MAX_FAILURES_IN_A_ROW:
            break
    path = ScadPath(*(np.array(field) for field in zip(*records, strict=True)))
    cut_short = failures > 0 and not path.converged[path.best + 1 :].any()
    if cut_short or path.bic.min() < best_bic - cost:
        raise ConvergenceError(
            f"The penalised fit did not converge in {settings.max_iterations} iterations near "
            "the lowest BIC. Look for extreme values, or use more data."
        )
    if len(unshrunk):
        _require_finite(sets, design.values[unshrunk], matrix @ path.coefficients, unshrunk, names)
    return path


def _require_finite(
    sets: RiskSets, values: Floats, predictor: Floats, columns: Ints, names: Sequence[str] | None
) -> None:
    """Refuse a model that only the tolerance keeps finite: SCAD leaves large effects free."""
    try:
        maximise_one(
            lambda change: sets.derivatives(values, predictor + change @ values),
            values,
            np.zeros(len(columns)),
            [label([j], names) for j in columns],
        )
    except SeparationError as error:
        raise SeparationError(str(error), columns[list(error.columns)].tolist()) from None
