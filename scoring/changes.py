"""The inputs that moved between two scores of one release, in order of effect.

It imports neither NumPy nor pandas, so that `wardcast explain` starts quickly.
"""

from collections.abc import Iterable
from typing import NamedTuple

from scoring.registry import MODELS
from scoring.terms import INTERCEPT

# A smaller change in the linear predictor, about 5% of the odds or hazard, is not worth naming.
SMALLEST_EFFECT = 0.05


class Change(NamedTuple):
    term: str
    before: float | None
    now: float | None
    # What the term adds now, less what it added before.
    effect: float


def moved(model: str, changes: Iterable[Change]) -> list[Change]:
    """Keep the inputs that a reader would see to have moved, largest effect first."""
    inputs, changes = MODELS[model].inputs, list(changes)
    # Terms that were stored against another baseline cannot be subtracted.
    if any(each.term == INTERCEPT and abs(each.effect) > 1e-9 for each in changes):
        return []
    seen = (
        each
        for each in changes
        if (variable := inputs.get(each.term))
        and variable.format(each.before) != variable.format(each.now)
    )
    return sorted(seen, key=lambda each: (-abs(each.effect), each.term))


def describe(model: str, change: Change) -> str:
    """Such as "urea 5 to 25 mmol/L" or "alertness: alert to new confusion"."""
    variable = MODELS[model].inputs[change.term]
    before, now = variable.format(change.before), variable.format(change.now)
    if variable.unit and now.endswith(variable.unit):
        before = before.removesuffix(variable.unit).rstrip()
    return f"{variable.label}{':' if before[0].isalpha() else ''} {before} to {now}"


def main_changes(
    model: str, changes: Iterable[Change], has_risen: bool, limit: int = 3
) -> str | None:
    """Name the inputs that did most to move the score in the direction in which it went."""
    sign = 1 if has_risen else -1
    found = [each for each in moved(model, changes) if sign * each.effect >= SMALLEST_EFFECT]
    return "; ".join(describe(model, each) for each in found[:limit]) or None
