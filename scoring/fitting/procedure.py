"""The interface of a fitting method, through which resampling repeats it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import AliasingError, SeparationError
from scoring.parameters import Parameters

Result = TypeVar("Result")
Say = Callable[[str], None]


@dataclass(frozen=True)
class FittedModel:
    """A model, with its risk for every row of the development data, trained on or not."""

    terms: Mapping[str, float]
    parameters: Parameters
    risk: Floats
    standard_errors: Mapping[str, float] = field(default_factory=dict)
    dropped: Sequence[str] = ()
    notes: Sequence[str] = ()
    # How the sample forced a change to the paper's method.
    departure: str | None = None


# Takes the positions of the training rows, which repeat in a bootstrap sample.
Develop = Callable[[Ints], FittedModel]


@dataclass(frozen=True)
class Procedure:
    """`for_resample` may take a documented short cut that `for_release` does not."""

    method: str
    for_release: Develop
    for_resample: Develop


def without_aliased(
    fit: Callable[[list[int]], Result],
    names: Sequence[str],
    expendable: Collection[str],
    offered: list[int] | None = None,
) -> tuple[Result, list[int], list[str]]:
    """Fit without aliased columns, and without `expendable` ones that separate the outcome.

    Return the fit, the columns kept and a note on each other.
    """
    columns = list(range(len(names))) if offered is None else offered
    dropped: list[str] = []
    while True:
        try:
            return fit(columns), columns, dropped
        except (AliasingError, SeparationError) as error:
            leaving, reason = (
                [columns[j] for j in error.columns],
                "constant, or follows from other terms",
            )
            if isinstance(error, SeparationError):
                leaving = [j for j in leaving if names[j] in expendable]
                reason = "separates deaths from survivors"
            if len(leaving) in (0, len(columns)):
                raise
            columns = [j for j in columns if j not in leaving]
            dropped += [f"{names[j]}: {reason}" for j in leaving]
