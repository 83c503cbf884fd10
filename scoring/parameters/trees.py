"""Boosted trees as data, so that scoring them needs neither a pickle nor the library."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from math import comb
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from scoring.design import Floats
from scoring.documents import FrozenDict, Number, Positive, Section, quoted
from scoring.parameters.base import Parameters, Terms
from scoring.terms import INTERCEPT, Form, Term, Variable, variables_of

# A row's way through a tree is then one byte, a bit for each split, and indexes a small table.
MAX_SPLITS = 7
Ways = NDArray[np.uint8]


class Split(Section):
    """A row goes `above` if its input exceeds the threshold, and otherwise `below`."""

    input: str
    threshold: Number
    if_missing: Literal["below", "above"]
    below: "Tree"
    above: "Tree"


Tree = Annotated[
    Annotated[Split, Tag("split")] | Annotated[Number, Tag("leaf")],
    Discriminator(lambda node: "split" if isinstance(node, Mapping | Split) else "leaf"),
]


class TreeParameters(Parameters):
    name: ClassVar = "trees"
    formula = (
        "Risk = 1 / (1 + exp(−lp)), where lp is the intercept plus the slope times the sum of the "
        "leaves that the patient reaches, one in each tree, and of any straight lines."
    )

    kind: Literal["trees"]
    horizon_hours: Positive | None = None
    intercept: Number
    slope: Positive
    # Each input that the trees read, with a typical patient's value.
    typical: Annotated[Mapping[str, Number], AfterValidator(FrozenDict)]
    trees: tuple[Tree, ...]
    # By input: what each unit above its typical value adds, beside the trees. A gap adds nothing.
    lines: Annotated[Mapping[str, Number], AfterValidator(FrozenDict)] = Field(
        default_factory=FrozenDict
    )

    @model_validator(mode="after")
    def _trees_are_sound(self) -> Self:
        inputs = list(self.lines)
        for number, tree in enumerate(self.trees):
            inputs += (own := [split.input for split in splits_of(tree)])
            if len(own) > MAX_SPLITS:
                raise ValueError(f"has more than {MAX_SPLITS} splits in tree {number}")
        for name in inputs:
            if name not in self.typical:
                raise ValueError(f"has no typical value of {quoted(name)}")
        return self

    @classmethod
    def placeholder(cls, terms: Sequence[Term], horizon_hours: float | None) -> Mapping[str, Any]:
        figures = {"intercept": 0, "slope": 1, "typical": {term.name: 0 for term in terms}}
        return {"kind": "trees", "horizon_hours": horizon_hours, "trees": (), **figures}

    def term_names(self) -> Sequence[str]:
        return list(self.typical)

    def check(self, terms: Terms) -> None:
        for term in terms:
            if not isinstance(term, Term) or term.form is not Form.LINEAR:
                raise ValueError(f"trees read an input's own value, which {term.name!r} is not")

    def optional_variables(self, terms: Terms) -> set[Variable]:
        return set(variables_of(terms))

    def predictor(self, terms: Terms, values: Mapping[str, Floats]) -> Floats:
        total = sum(self._on_lines(values).values(), np.zeros_like(next(iter(values.values()))))
        for tree in self.trees:
            splits = list(splits_of(tree))
            total += _leaves(tree, splits)[_ways(splits, values)]
        return self.intercept + self.slope * total

    def contributions(self, terms: Terms, values: Mapping[str, Floats]) -> dict[str, Floats]:
        """Exact Shapley values against one patient (Sundararajan and Najmi, ICML 2020)."""
        typical = {name: np.array([value]) for name, value in self.typical.items()}
        parts = {name: np.zeros_like(values[name]) for name in (each.name for each in terms)}
        parts |= {name: self.slope * part for name, part in self._on_lines(values).items()}
        start = 0.0
        for tree in self.trees:
            splits = list(splits_of(tree))
            leaves, usual = self.slope * _leaves(tree, splits), _ways(splits, typical)
            start += leaves[usual].item()
            bits: dict[str, int] = {}
            for position, split in enumerate(splits):
                bits[split.input] = bits.get(split.input, 0) | 1 << position
            members, weights = _coalitions(len(bits))
            masks = (members @ np.array(list(bits.values()), int)).astype(np.uint8)
            # For each way and coalition: the leaf reached when the other inputs are typical.
            mixed = leaves[(np.arange(len(leaves))[:, None] & masks) | (usual & ~masks)]
            ways = _ways(splits, values)
            for name, shares in zip(bits, (mixed @ weights).T, strict=True):
                parts[name] += shares[ways]
        first = next(iter(parts.values()))
        return {INTERCEPT: np.full_like(first, self.intercept + start), **parts}

    def _on_lines(self, values: Mapping[str, Floats]) -> dict[str, Floats]:
        return {
            name: np.nan_to_num(values[name] - self.typical[name]) * self.lines[name]
            for name in sorted(self.lines)
        }

    def figures(self) -> dict[str, float | str]:
        sizes = {"trees": f"{len(self.trees):,}", "inputs": f"{len(self.typical):,}"}
        return sizes | {"intercept": self.intercept, "slope": self.slope}


def splits_of(tree: Tree) -> Iterator[Split]:
    if isinstance(tree, Split):
        yield tree
        yield from splits_of(tree.below)
        yield from splits_of(tree.above)


def _ways(splits: Sequence[Split], values: Mapping[str, Floats]) -> Ways:
    """Return, for each row, a bit for each split at which it would go above."""
    ways = np.zeros(1, np.uint8)
    for position, split in enumerate(splits):
        x = values[split.input]
        is_above = ~(x <= split.threshold) if split.if_missing == "above" else x > split.threshold
        ways = ways | is_above.view(np.uint8) * np.uint8(1 << position)
    return ways


def _leaves(tree: Tree, splits: Sequence[Split]) -> Floats:
    """Return the leaf at the end of each possible way."""
    ways, positions = np.arange(1 << len(splits)), iter(range(len(splits)))

    def descend(node: Tree) -> Floats:
        if not isinstance(node, Split):
            return np.array([node], float)
        is_above, below = ways >> next(positions) & 1, descend(node.below)
        return np.where(is_above, descend(node.above), below)

    return descend(tree)


@cache
def _coalitions(inputs: int) -> tuple[NDArray[np.int_], Floats]:
    """Return each coalition's members, and the weight of its value in each input's share."""
    members = np.arange(1 << inputs)[:, None] >> np.arange(inputs) & 1
    by_others = np.array([1 / (inputs * comb(inputs - 1, others)) for others in range(inputs)])
    others = members.sum(axis=1, keepdims=True) - members
    return members, by_others[others] * (2 * members - 1)
