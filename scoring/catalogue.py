"""Older names for parts of `scoring.registry`."""

from collections.abc import Iterable

from scoring import registry
from scoring.terms import INTERCEPT, Interaction, Term, Variable, variables_of

__all__ = ["INTERCEPT", "variables_of"]

TERMS = {name: model.terms for name, model in registry.RISK_MODELS.items()}
ITEMS = {name: model.items for name, model in registry.POINTS_SCORES.items()}
MODELS = tuple(registry.MODELS)


def terms_named(model: str, names: Iterable[str]) -> list[Term | Interaction]:
    return registry.RISK_MODELS[model].terms_named(names)


def input_named(model: str, name: str) -> Variable:
    return registry.MODELS[model].inputs[name]
