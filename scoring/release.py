"""A release: one model's figures and their provenance, as an immutable JSON document.

The command line imports this module, so it must not import pandas.
"""

import json
from collections.abc import Mapping
from datetime import date
from functools import cached_property
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    SerializeAsAny,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from scoring import documents
from scoring.documents import FrozenDict, Number, Section, nearest, quoted
from scoring.parameters import Parameters, parameters_from
from scoring.parameters.base import Terms
from scoring.registry import RISK_MODELS
from scoring.specification import RiskModel
from scoring.terms import Variable, variables_of

FORMAT_VERSION = 1
MAX_DOCUMENT_BYTES = 5_000_000

Origin = Literal["published", "recalibrated", "fitted", "demo"]
Needs = Literal["complete_set", "some_data", "nothing"]
Population = Literal["covid", "all_adults"]
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000),
    AfterValidator(documents.printable),
]
ReleaseId = Annotated[str, StringConstraints(pattern=r"^[a-z0-9_]{1,20}-[0-9a-f]{12}$")]


class ReleaseError(ValueError):
    """A document is not a usable release. The message says why, on one line."""


class TrainingWindow(Section):
    """The first and last day of the data that gave the figures."""

    start: date
    end: date

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError("ends before it starts")
        return self


class Release(Section):
    format_version: Literal[1]
    model: str
    origin: Origin
    population: Population
    source: Text
    parent_release_id: ReleaseId | None = None
    training_window: TrainingWindow
    # Coefficients by term, always in the specification's order, so that equal ids give equal sums.
    terms: Mapping[str, Number]
    parameters: SerializeAsAny[Parameters]
    # What a patient must have besides the terms. Without it, see `prerequisite`.
    needs: Needs | None = None
    dropped_predictors: tuple[Text, ...] = ()
    notes: tuple[Text, ...] = ()
    evidence: Annotated[Mapping[str, Any], AfterValidator(documents.frozen)] = Field(
        default_factory=FrozenDict
    )

    @field_validator("model")
    @classmethod
    def _known_model(cls, model: str) -> str:
        if model not in RISK_MODELS:
            raise ValueError(f"should be {' or '.join(map(repr, RISK_MODELS))}")
        return model

    @field_validator("terms")
    @classmethod
    def _known_terms(cls, terms: Mapping[str, float], info: ValidationInfo) -> Mapping[str, float]:
        if "model" not in info.data:
            return terms
        model = RISK_MODELS[info.data["model"]]
        spelt: dict[str, float] = {}
        for name, coefficient in terms.items():
            known = _term_name(model, name)
            if known in spelt:
                raise ValueError(f"has the interaction {known!r} in both orders; keep one")
            spelt[known] = coefficient
        return FrozenDict({name: spelt[name] for name in model.terms if name in spelt})

    @field_validator("parameters", mode="wrap")
    @classmethod
    def _parameters_of_model(
        cls, value: Any, _: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        if "model" not in info.data:
            return value
        return parameters_from(value, RISK_MODELS[info.data["model"]].parameters)

    @model_validator(mode="after")
    def _parameters_suit_model(self) -> Self:
        model, parameters = self.specification, self.parameters
        if (self.horizon_hours is None) != (model.horizon_hours is None):
            raise ValueError(f"its parameters are for another outcome than {model.question}")
        if self.terms and not parameters.has_coefficients:
            raise ValueError("terms must be empty, since this kind of release has no coefficients")
        for name in parameters.term_names():
            if name not in model.terms:
                raise ValueError(f"parameters {_unknown_term(model, name)}")
        if not self.terms_used:
            raise ValueError("terms is empty; a release needs at least one term")
        parameters.check(self.terms_used)
        if self.needs not in (None, "nothing") and not self.prerequisite:
            raise ValueError(f"needs cannot be {self.needs!r} for {model.name}")
        return self

    @model_validator(mode="after")
    def _can_be_read_back(self) -> Self:
        _check_size(self.to_json().encode())
        return self

    @property
    def release_id(self) -> str:
        return self._content_id

    @cached_property
    def _content_id(self) -> str:
        return documents.content_id(self.model, self)

    @property
    def specification(self) -> RiskModel:
        return RISK_MODELS[self.model]

    @property
    def terms_used(self) -> Terms:
        names, known = {*self.terms, *self.parameters.term_names()}, self.specification.terms
        return {term: self.terms.get(name, 0) for name, term in known.items() if name in names}

    @property
    def variables(self) -> list[Variable]:
        """Every variable that its scores depend on."""
        return [*variables_of(self.terms_used), *filter(None, [self.prerequisite])]

    @property
    def prerequisite(self) -> Variable | None:
        """By default, a paper's model needs what the paper did, and trees need some data."""
        model = self.specification
        usual = model.complete_set if self.parameters.has_coefficients else model.least_data
        named = {"complete_set": model.complete_set, "some_data": model.least_data, "nothing": None}
        return named[self.needs] if self.needs else usual

    @property
    def optional_variables(self) -> set[Variable]:
        return self.parameters.optional_variables(self.terms_used)

    @property
    def is_synthetic(self) -> bool:
        """A demo's evidence says so too, so that editing the origin does not disguise it."""
        return self.origin == "demo" or bool(self.evidence.get("synthetic"))

    @property
    def horizon_hours(self) -> float | None:
        """None for a model of death at any time in the stay."""
        return getattr(self.parameters, "horizon_hours", None)

    @property
    def gives_risks(self) -> bool:
        return not self.parameters.why_no_risk

    def __hash__(self) -> int:
        return hash(self.release_id)

    def to_json(self) -> str:
        """The document, laid out for editing. It holds no id, which any edit would outdate."""
        return json.dumps(self.model_dump(mode="json"), indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a release, or raise ReleaseError. A `release_id` in the document is ignored."""
        try:
            _check_size(text)
            document = documents.parse(text)
            _check_format(document)
            document.pop("release_id", None)
            return cls.model_validate(document)
        except ValueError as error:
            cause = documents.explain(error) if isinstance(error, ValidationError) else error
            raise ReleaseError(f"Not a usable release: {cause}") from None


def _check_size(text: str | bytes) -> None:
    if len(text) > MAX_DOCUMENT_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_DOCUMENT_BYTES // 10**6} MB")


def _check_format(document: Any) -> None:
    """Refuse a newer format first, since its other differences would only confuse."""
    if not isinstance(document, dict):
        raise ValueError("it should be one JSON object, in braces")
    version = document.get("format_version")
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        raise ValueError(
            f"its format version is newer than {FORMAT_VERSION}, the latest that this wardcast "
            "reads; upgrade wardcast"
        )


def _term_name(model: RiskModel, name: str) -> str:
    """Return the name as the specification spells it, since an interaction has two orders."""
    for spelling in (name, ":".join(reversed(name.split(":")))):
        if spelling in model.terms:
            return spelling
    raise ValueError(_unknown_term(model, name))


def _unknown_term(model: RiskModel, name: str) -> str:
    alike = [known for known in model.terms if (":" in known) == (":" in name)]
    return f"has {quoted(name)}, an unknown term for {model.name}{nearest(name, alike)}"


def bundled_releases() -> list[Release]:
    """The published releases that come with wardcast."""
    paths = sorted((files("scoring") / "bundled").iterdir(), key=lambda path: path.name)
    return [Release.from_json(path.read_bytes()) for path in paths if path.name.endswith(".json")]
