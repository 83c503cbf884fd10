"""Every model's terms and inputs by name. Quick to import: no NumPy, pandas or pydantic."""

from collections.abc import Iterable

from scoring.models import carm, day_4, dynamic_48h, isaric_4c, news2
from scoring.terms import Interaction, Term, Variable

INTERCEPT = "intercept"

_CANDIDATES: dict[str, tuple[Term | Interaction, ...]] = {
    "dynamic_48h": dynamic_48h.TERMS,
    "carm_n": carm.N_TERMS,
    "carm_nb": carm.NB_TERMS,
    "day_4": day_4.TERMS,
}

# The models that score from a release, and those whose points come from SQL.
TERMS = {model: {term.name: term for term in terms} for model, terms in _CANDIDATES.items()}
ITEMS = {"news2": news2.ITEMS, "isaric_4c": isaric_4c.ITEMS}
MODELS = (*TERMS, *ITEMS)


def terms_named(model: str, names: Iterable[str]) -> list[Term | Interaction]:
    return [TERMS[model][name] for name in names]


def variables_of(terms: Iterable[Term | Interaction]) -> list[Variable]:
    """The variables that the terms read, each once, in order of first use."""
    return list(dict.fromkeys(factor.variable for term in terms for factor in term.factors))


def input_named(model: str, name: str) -> Variable:
    """The label, unit and formatting for a `term` in a score's inputs."""
    if name == INTERCEPT:
        return Variable(name, "", "intercept")
    if model in ITEMS:
        return {item.variable.name: item.variable for item in ITEMS[model]}[name]
    if isinstance(term := TERMS[model].get(name), Interaction):
        return Variable(name, "", term.label, decimals=3)
    return {variable.name: variable for variable in variables_of(TERMS[model].values())}[name]
