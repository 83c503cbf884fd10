"""Every model's specification by name. Quick to import: no NumPy, pandas or pydantic.

Each module of `scoring.models` is named after its model, and defines it as `MODEL`.
"""

from importlib import import_module
from pkgutil import iter_modules

from scoring import models
from scoring.specification import Model, PointsScore, RiskModel


def _specification(name: str) -> Model:
    model = getattr(import_module(f"{models.__name__}.{name}"), "MODEL", None)
    if not isinstance(model, PointsScore | RiskModel) or model.name != name:
        raise ValueError(
            f"scoring/models/{name}.py must set MODEL to a PointsScore or RiskModel named {name!r}"
        )
    return model


_FOUND = [_specification(module.name) for module in iter_modules(models.__path__)]

MODELS = {each.name: each for each in sorted(_FOUND, key=lambda each: (each.position, each.name))}
RISK_MODELS = {name: each for name, each in MODELS.items() if isinstance(each, RiskModel)}
POINTS_SCORES = {name: each for name, each in MODELS.items() if isinstance(each, PointsScore)}
LONGEST_WINDOW_HOURS = max(rows.window_hours or 0 for each in _FOUND for rows in each.rows)
