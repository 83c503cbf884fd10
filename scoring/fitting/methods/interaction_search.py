"""The admission models of Faisal et al., BMJ Open 2022: logistic, with an interaction search."""

from itertools import product

import numpy as np

from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import FitError
from scoring.estimators.interactions import InteractionSearch, search_interactions
from scoring.estimators.logistic import fit_logistic
from scoring.fitting.candidates import Candidates
from scoring.fitting.cohort import Cohort
from scoring.fitting.gaps import MIN_PER_LEVEL
from scoring.fitting.options import FitOptions
from scoring.fitting.procedure import FittedModel, Procedure, Say, without_aliased
from scoring.parameters.linear import CutOffParameters
from scoring.terms import Form

# Levels that may share a coefficient, gravest first. To drop a rare one instead would score an
# unresponsive patient as alert.
_SCALES = (
    ("alertness_unresponsive", "alertness_pain", "alertness_voice", "alertness_new_confusion"),
    ("aki_stage_3", "aki_stage_2", "aki_stage_1"),
)
NO_CUT_OFFS = (
    "Mortality does not rise with NEWS2 in this data, so no cut-offs match it, and the board will "
    "not band these risks. Check the vital signs and outcomes."
)


def cut_offs(cohort: Cohort, rows: Ints) -> tuple[float, float, float] | None:
    """The risks at NEWS2 of 4, 5 and 6, from a logistic regression on NEWS2 alone."""
    news2 = cohort.column(cohort.specification.fitting.news2_column)
    rows = rows[~np.isnan(news2[rows])]
    try:
        fit = fit_logistic(news2[rows, None], cohort.died[rows], names=["news2"])
    except FitError:
        return None
    low, middle, high = fit.risk([[4], [5], [6]]).tolist()
    return (low, middle, high) if 0 < low < middle < high < 1 else None


def procedure(
    candidates: Candidates, options: FitOptions, is_too_small: bool, say: Say
) -> Procedure:
    develop = _AdmissionModel(candidates).develop
    method = "logistic regression, with a forward search for interactions at p < 0.001"
    return Procedure(method, develop, develop)


class _AdmissionModel:
    def __init__(self, candidates: Candidates) -> None:
        self.cohort, self.terms, self.names = candidates.cohort, candidates.terms, candidates.names
        self.patchy, self.expendable = candidates.patchy, candidates.added_indicators
        self.design = candidates.design()
        self.x, self.died = self.design.x, self.cohort.died

    def develop(self, rows: Ints) -> FittedModel:
        weights = np.bincount(rows, minlength=len(self.x)).astype(np.float64)
        pools, unused = self._pools(weights > 0)
        x = np.column_stack([self.x[:, pool].sum(axis=1) for pool in pools])
        labels = [" + ".join(self.names[j] for j in pool) for pool in pools]

        def search(columns: list[int]) -> InteractionSearch:
            variables: dict[str, list[int]] = {}
            for position, j in enumerate(columns):
                # A release has no term for the product of a missing value and a known one.
                if (variable := self.terms[pools[j][0]].variable) not in self.patchy:
                    variables.setdefault(variable.name, []).append(position)
            names = [labels[j] for j in columns]
            return search_interactions(
                x[:, columns], self.died, list(variables.values()), weights=weights, names=names
            )

        found, kept, aliased = without_aliased(search, labels, self.expendable)
        members = [[self.names[j] for j in pools[column]] for column in kept]
        members += [list(map(":".join, product(members[a], members[b]))) for a, b in found.products]

        def by_term(figures: Floats) -> dict[str, float]:
            pairs = zip(members, figures.tolist(), strict=True)
            return {name: figure for names, figure in pairs for name in names}

        risks = cut_offs(self.cohort, rows)
        model = FittedModel(
            by_term(found.fit.coefficients),
            CutOffParameters(intercept=found.fit.intercept, cut_offs=risks),
            found.risk(x[:, kept]),
            standard_errors=by_term(found.fit.standard_errors[1:]),
            dropped=[*unused, *aliased],
            notes=[
                f"{' and '.join(names)} share a coefficient, since some are too rare for their own."
                for names in members[: len(kept)]
                if len(names) > 1
            ],
            departure=None if risks else NO_CUT_OFFS,
        )
        return self.design.released(model)

    def _pools(self, used: np.ndarray) -> tuple[list[list[int]], list[str]]:
        """The columns that each coefficient covers, and the flags that can have none."""

        def outcomes(pool: list[int]) -> Floats:
            return self.died[used & (self.x[:, pool] == 1).any(axis=1)]

        pools: list[list[int]] = []
        for scale in _SCALES:
            complete: list[list[int]] = []
            pending: list[int] = []
            for name in (name for name in scale if name in self.names):
                pending.insert(0, self.names.index(name))
                died = outcomes(pending)
                if min(died.sum(), (1 - died).sum()) >= MIN_PER_LEVEL:
                    complete, pending = [*complete, pending], []
            if pending:
                complete[-1:] = [pending + (complete[-1] if complete else [])]
            pools += complete
        pools += [[j] for j in range(len(self.names)) if not any(j in pool for pool in pools)]

        # With no death under a flag its coefficient is −∞. Leaving it out errs towards caution.
        deathless = [
            pool
            for pool in pools
            if (self.terms[pool[0]].form is Form.EQUALS or self.terms[pool[0]].variable.is_flag)
            and not outcomes(pool).any()
        ]
        dropped = [f"{self.names[j]}: no deaths to estimate it from" for p in deathless for j in p]
        return sorted(pool for pool in pools if pool not in deathless), dropped
