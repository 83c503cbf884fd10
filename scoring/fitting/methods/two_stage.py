"""The two-stage model of Heber et al., Front Cell Infect Microbiol 2022;11:795026."""

from functools import partial

import numpy as np
import pandas as pd

from scoring.blup import blup, daily_values
from scoring.estimators.design import Ints
from scoring.estimators.elimination import ShrunkSelection, select_and_shrink
from scoring.estimators.errors import SeparationError
from scoring.estimators.mixed import fit_mixed_model
from scoring.fitting.candidates import Candidates
from scoring.fitting.options import FitOptions
from scoring.fitting.procedure import FittedModel, Procedure, Say, without_aliased
from scoring.fitting.resampling import eliminations
from scoring.parameters.linear import TwoStageParameters

# The paper's final terms, in the order in which a sample too small for them all keeps them.
_PRIORITY = "age ldh_level crp_level creatinine_level ldh_slope crp_slope platelets_slope fever"


def procedure(
    candidates: Candidates, options: FitOptions, is_too_small: bool, say: Say
) -> Procedure:
    model = _TwoStages(candidates, options.seed, is_too_small)
    samples, in_folds = eliminations(len(candidates.cohort), options)
    method = (
        f"REML mixed models, then backward elimination in {samples:,} bootstrap samples"
        + (f" ({in_folds:,} within each fold)" if in_folds != samples else "")
        + " and shrinkage"
    )
    return Procedure(
        method, partial(model.develop, samples, say), partial(model.develop, in_folds, None)
    )


def _rank(name: str) -> int:
    return [*_PRIORITY.split(), name].index(name)


class _TwoStages:
    def __init__(self, candidates: Candidates, seed: int, is_too_small: bool) -> None:
        self.cohort, self.terms, self.names = candidates.cohort, candidates.terms, candidates.names
        self.candidates = candidates
        self.seed, self.is_too_small = seed, is_too_small
        self.features = pd.concat(self.cohort.features())
        ids, trajectories = self.features["admission_id"], self.cohort.history.trajectories
        tests = dict.fromkeys(term.variable.test for term in self.terms)
        self.daily = {test: daily_values(ids, trajectories, test) for test in tests if test}

    def develop(self, samples: int, say: Say | None, rows: Ints) -> FittedModel:
        models = {
            test: fit_mixed_model(daily[rows][np.isfinite(daily[rows]).sum(axis=1) >= 2], test)
            for test, daily in self.daily.items()
        }
        lines = {}
        for test, model in models.items():
            lines[f"{test}_level"], lines[f"{test}_slope"] = blup(self.daily[test], model)
        design = self.candidates.design([self.features.assign(**lines)])
        x, expendable = design.x, self.candidates.added_indicators

        def select(columns: list[int]) -> ShrunkSelection:
            return select_and_shrink(
                x[rows][:, columns],
                self.cohort.died[rows],
                seed=self.seed,
                samples=samples,
                clusters=self.cohort.patients[rows],
                names=[self.names[j] for j in columns],
                say=say,
            )

        offered, departure = list(range(len(self.names))), None
        while True:
            try:
                found, kept, dropped = without_aliased(select, self.names, expendable, offered)
                break
            except SeparationError:
                if not self.is_too_small or len(offered) == 1:
                    raise
                offered.remove(max(reversed(offered), key=lambda j: _rank(self.names[j])))
                departure = (
                    "The candidates separated deaths from survivors completely, so only "
                    f"{', '.join(self.names[j] for j in offered)} were offered for selection."
                )
        chosen = {self.terms[kept[j]]: float(found.model.coefficients[j]) for j in found.selected}
        tests = {term.variable.test for term in chosen}
        retention = ", ".join(
            f"{self.names[j]} {share:.0%}" for j, share in zip(kept, found.retention, strict=True)
        )
        fitted = FittedModel(
            {term.name: coefficient for term, coefficient in chosen.items()},
            TwoStageParameters(
                intercept=found.model.intercept,
                mixed_models={test: model for test, model in models.items() if test in tests},
            ),
            found.model.risk(x[:, kept]),
            dropped=dropped,
            departure=departure,
            notes=[
                f"The coefficients are shrunk by a factor of {found.shrinkage:.4f}. Of "
                f"{samples:,} bootstrap samples, {found.failed_samples:,} could not be fitted and "
                f"{found.empty_samples:,} kept nothing.",
                f"The share of the other samples that kept each term: {retention}.",
            ],
        )
        return design.released(fitted)
