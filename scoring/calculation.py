"""A model's arithmetic on every row, before any row's status is decided."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from scoring.design import Floats, Mask
from scoring.notes import Notes
from scoring.release import Release
from scoring.specification import Model, PointsScore
from scoring.terms import Variable


def variables_used(model: Model, release: Release | None) -> list[Variable]:
    """Return the variables that the scores depend on: none, for a model that lacks its release."""
    if isinstance(model, PointsScore):
        return list(model.inputs.values())
    return release.variables if release else []


@dataclass
class Calculation:
    length: int
    # Every variable that the model depends on.
    values: dict[Variable, Floats] = field(default_factory=dict)
    # The lines of the explanation by name: the value shown, and its contribution.
    lines: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)
    # A linear model's plain terms, where the lines have been centred.
    uncentred: dict[str, Floats] | None = None
    # Whichever of risk, linear_predictor and points the model gives.
    results: dict[str, Floats] = field(default_factory=dict)
    band: pd.Series | None = None

    def __post_init__(self) -> None:
        self.missing = Notes(self.length)
        self.rank_only = Notes(self.length)
        self.assumptions = Notes(self.length)
        # The labels of unrecorded inputs, where there are too many for a remark on each.
        self.unrecorded = Notes(self.length)

    def everywhere(self) -> Mask:
        return np.ones(self.length, bool)
