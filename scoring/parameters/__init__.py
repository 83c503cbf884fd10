"""The kinds of parameters that a release can hold. Every module here is found automatically."""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from scoring.documents import quoted
from scoring.parameters.base import KINDS, Parameters

__all__ = ["KINDS", "Parameters", "parameters_from"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def parameters_from(document: Any, usual_kind: str) -> Parameters:
    """Validate a document as the `kind` that it names, or else as its model's usual kind."""
    if isinstance(document, Parameters):
        document = dict(document)
    kind = document.get("kind", usual_kind) if isinstance(document, Mapping) else usual_kind
    if not isinstance(kind, str) or kind not in KINDS:
        raise ValueError(f"is of the unknown kind {quoted(kind)}; it may need a newer wardcast")
    return KINDS[kind].model_validate(document)
