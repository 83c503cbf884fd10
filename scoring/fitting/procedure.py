"""The interface of a fitting method, through which resampling repeats it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import AliasingError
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
    # How a sample too small for promotion forced a change to the paper's method.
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
    fit: Callable[[list[int]], Result], names: Sequence[str], offered: list[int] | None = None
) -> tuple[Result, list[int], list[str]]:
    """Fit without aliased columns. Return the fit, the columns kept and a note on each other."""
    columns = list(range(len(names))) if offered is None else offered
    try:
        return fit(columns), columns, []
    except AliasingError as error:
        aliased = [columns[position] for position in error.columns]
        if not (kept := [j for j in columns if j not in aliased]):
            raise
        dropped = [f"{names[j]}: constant, or follows from other terms" for j in aliased]
        return fit(kept), kept, dropped
