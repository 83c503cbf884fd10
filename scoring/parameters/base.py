"""What a kind of parameters must do, so that a release of it can be scored and explained."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from scoring.design import Floats, optional_variables
from scoring.documents import Section
from scoring.terms import Interaction, Term, Variable

if TYPE_CHECKING:
    import pandas as pd

# A release's terms, each with its coefficient, which is 0 under a kind that has none.
Terms = Mapping[Term | Interaction, float]

KINDS: dict[str, type["Parameters"]] = {}


class Parameters(Section):
    """The `parameters` of a release. A subclass that sets `name` joins `KINDS`.

    A new kind declares the field `kind: Literal["<name>"]`, which tells its documents apart. The
    linear kinds have no such field: their model implies them, as it did when their ids were made.
    A kind for a model with a horizon also declares `horizon_hours`.
    """

    name: ClassVar[str]
    # How a report says that the risk is computed.
    formula: ClassVar[str]
    has_coefficients: ClassVar[bool] = False

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if "name" in vars(cls):
            KINDS[cls.name] = cls

    @classmethod
    @abstractmethod
    def placeholder(cls, terms: Sequence[Term], horizon_hours: float | None) -> Mapping[str, Any]:
        """Return a document of this kind that reads these terms, with meaningless figures."""

    @abstractmethod
    def contributions(self, terms: Terms, values: Mapping[str, Floats]) -> dict[str, Floats]:
        """Return parts that add up to each row's predictor, from the values of variables by name.

        `INTERCEPT` is a typical patient's predictor. Each variable, and any interaction, has what
        it adds to that. A row's parts must not depend, in any bit, on the other rows.
        """

    def uncentred(self, terms: Terms, values: Mapping[str, Floats]) -> dict[str, Floats] | None:
        """Return the parts that the predictor is the sum of, if they are not the contributions."""
        return None

    def predictor(self, terms: Terms, values: Mapping[str, Floats]) -> Floats:
        parts = self.uncentred(terms, values) or self.contributions(terms, values)
        # Added one at a time, since a matrix product's rounding would depend on the batch's shape.
        return sum(parts.values(), np.zeros_like(next(iter(parts.values()))))

    def term_names(self) -> Sequence[str]:
        """Return the terms that a kind without coefficients reads."""
        return ()

    def check(self, terms: Terms) -> None:
        """Raise ValueError if these parameters do not suit the release's terms."""

    def optional_variables(self, terms: Terms) -> set[Variable]:
        """Return the variables without which a row can still be scored."""
        return optional_variables(terms)

    def with_derived_columns(
        self, features: "pd.DataFrame", trajectories: "pd.DataFrame | None"
    ) -> "pd.DataFrame":
        return features

    def risk(self, predictor: Floats) -> Floats:
        """Return the risk at each predictor, which is a log odds unless a kind says otherwise."""
        # An extreme predictor overflows to infinity, which gives the right limit.
        with np.errstate(over="ignore"):
            return 1 / (1 + np.exp(-predictor))

    def bands(self) -> Mapping[str, float]:
        """Return each band's lowest risk, mildest first, if the release has bands of its own."""
        return {}

    @property
    def why_no_risk(self) -> str | None:
        return None

    def figures(self) -> dict[str, float | str]:
        """Return the figures that a report lists beside the coefficients, by label."""
        return {}
