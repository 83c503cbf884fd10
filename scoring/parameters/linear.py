"""The kinds of parameters whose predictor is the sum of each term times its coefficient."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import AfterValidator, Field, field_validator

from scoring.blup import MixedModel, with_blups
from scoring.design import Floats, term_values
from scoring.documents import FrozenDict, Number, Positive, nearest, quoted
from scoring.models.day_4 import TESTS
from scoring.parameters.base import Parameters, Terms
from scoring.terms import INTERCEPT, Interaction, Term, variables_of

if TYPE_CHECKING:
    import pandas as pd

Risk = Annotated[Number, Field(gt=0, lt=1)]
_SUM = "each term times its coefficient. The coefficients predict; they do not measure causes."


class _Linear(Parameters):
    has_coefficients = True

    def uncentred(self, terms: Terms, values: Mapping[str, Floats]) -> dict[str, Floats]:
        parts = {each.name: np.zeros_like(values[each.name]) for each in variables_of(terms)}
        optional = self.optional_variables(terms)
        for term, coefficient in terms.items():
            part = coefficient * term_values(term, values, optional)
            if isinstance(term, Interaction):
                parts[term.name] = part
            else:
                parts[term.variable.name] += part
        return parts

    def contributions(self, terms: Terms, values: Mapping[str, Floats]) -> dict[str, Floats]:
        """The typical patient has each variable's normal value."""
        typical = {each.name: np.array([float(each.normal)]) for each in variables_of(terms)}
        optional = self.optional_variables(terms)
        parts = {name: np.zeros_like(values[name]) for name in typical}
        for term, coefficient in terms.items():
            usual = [term_values(factor, typical, optional) for factor in term.factors]
            changes = [
                term_values(factor, values, optional) - level
                for factor, level in zip(term.factors, usual, strict=True)
            ]
            if isinstance(term, Term):
                parts[term.variable.name] += coefficient * changes[0]
                continue
            # What one factor adds while the other is typical belongs to that factor's variable.
            parts[term.name] = coefficient * changes[0] * changes[1]
            for factor, change, other in zip(term.factors, changes, usual[::-1], strict=True):
                parts[factor.variable.name] += coefficient * change * other
        start = np.full_like(next(iter(parts.values())), self.predictor(terms, typical)[0])
        return {INTERCEPT: start, **parts}


class FineGrayParameters(_Linear):
    name: ClassVar = "fine_gray"
    formula = f"Risk = 1 − exp(−H₀ · exp(lp)), where lp is the sum of {_SUM}"

    horizon_hours: Positive
    # The cumulative baseline subdistribution hazard at the horizon. Without it a release ranks.
    # Terms are not centred, so it can be of any size.
    baseline_hazard: Annotated[float, Field(strict=True, allow_inf_nan=False, gt=0)] | None = None

    @classmethod
    def placeholder(cls, terms: Sequence[Term], horizon_hours: float | None) -> Mapping[str, Any]:
        return {"horizon_hours": horizon_hours}

    def risk(self, predictor: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return -np.expm1(-(self.baseline_hazard or np.nan) * np.exp(predictor))

    @property
    def why_no_risk(self) -> str | None:
        reason = "the release has no baseline hazard, so it ranks and gives no risk"
        return None if self.baseline_hazard else reason

    def figures(self) -> dict[str, float | str]:
        label = f"baseline hazard at {self.horizon_hours:g} hours, H₀"
        return {label: self.baseline_hazard} if self.baseline_hazard else {}


class LogisticParameters(_Linear):
    formula = f"Risk = 1 / (1 + exp(−lp)), where lp is the intercept plus {_SUM}"

    intercept: Number

    def uncentred(self, terms: Terms, values: Mapping[str, Floats]) -> dict[str, Floats]:
        parts = super().uncentred(terms, values)
        return {INTERCEPT: np.full_like(next(iter(parts.values())), self.intercept), **parts}

    def figures(self) -> dict[str, float | str]:
        return {"intercept": self.intercept}


class CutOffParameters(LogisticParameters):
    name: ClassVar = "logistic_with_cut_offs"

    # The risks that stand for NEWS2 of 4, 5 and 6. A site without NEWS2 can have none.
    cut_offs: tuple[Risk, Risk, Risk] | None

    @field_validator("cut_offs")
    @classmethod
    def _ascending(cls, cut_offs: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if cut_offs and not cut_offs[0] < cut_offs[1] < cut_offs[2]:
            raise ValueError("must rise from first to last")
        return cut_offs

    @classmethod
    def placeholder(cls, terms: Sequence[Term], horizon_hours: float | None) -> Mapping[str, Any]:
        return {"intercept": 0, "cut_offs": (0.1, 0.2, 0.3)}

    def bands(self) -> Mapping[str, float]:
        names = ("low", "raised", "high", "very_high")
        return dict(zip(names, (0, *self.cut_offs), strict=True)) if self.cut_offs else {}

    def figures(self) -> dict[str, float | str]:
        risks = ", ".join(f"{risk:.1%}" for risk in self.cut_offs or ()) or "none"
        return super().figures() | {"cut-offs for NEWS2 of 4, 5 and 6": risks}


def _known_tests(models: Mapping[str, MixedModel]) -> Mapping[str, MixedModel]:
    for test in models:
        if test not in TESTS:
            raise ValueError(f"has the unknown test {quoted(test)}{nearest(test, list(TESTS))}")
    return FrozenDict({test: models[test] for test in TESTS if test in models})


class TwoStageParameters(LogisticParameters):
    """A logistic model of the levels and slopes that mixed models give each laboratory test."""

    name: ClassVar = "two_stage"

    # By test, in the model's units: creatinine is in mg/dL.
    mixed_models: Annotated[Mapping[str, MixedModel], AfterValidator(_known_tests)]

    @classmethod
    def placeholder(cls, terms: Sequence[Term], horizon_hours: float | None) -> Mapping[str, Any]:
        line = {"beta": (0, 0), "G": ((1, 0), (0, 1)), "sigma2": 1}
        tests = {term.variable.test: line for term in terms if term.variable.test}
        return {"intercept": 0, "mixed_models": tests}

    def check(self, terms: Terms) -> None:
        needed = {each.test: each.name for each in variables_of(terms) if each.test}
        for test, term in needed.items():
            if test not in self.mixed_models:
                raise ValueError(
                    f"the term {term!r} needs its mixed model, parameters.mixed_models.{test}"
                )
        for test in self.mixed_models:
            if test not in needed:
                raise ValueError(
                    f"no term uses parameters.mixed_models.{test}; add the term or remove it"
                )

    def with_derived_columns(
        self, features: "pd.DataFrame", trajectories: "pd.DataFrame | None"
    ) -> "pd.DataFrame":
        if trajectories is None:
            raise ValueError("it needs trajectories: pass the rows of marts.lab_trajectories")
        return with_blups(features, trajectories, self.mixed_models)
