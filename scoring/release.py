"""A release: one model's figures and their provenance, as an immutable JSON document.

The command line imports this module, so it must not import NumPy or pandas.
"""

import json
from collections.abc import Mapping
from datetime import date
from importlib.resources import files
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from scoring import documents
from scoring.catalogue import TERMS, terms_named, variables_of
from scoring.documents import FrozenDict, nearest, quoted
from scoring.parameters import (
    PARAMETERS,
    Day4Parameters,
    DynamicParameters,
    Number,
    Parameters,
    Section,
)

FORMAT_VERSION = 1
MAX_DOCUMENT_BYTES = 5_000_000

Origin = Literal["published", "recalibrated", "fitted", "demo"]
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
    model: Literal["dynamic_48h", "carm_n", "carm_nb", "day_4"]
    origin: Origin
    population: Population
    source: Text
    parent_release_id: ReleaseId | None = None
    training_window: TrainingWindow
    # Coefficients by term, always in the catalogue's order, so that equal ids give equal sums.
    terms: Mapping[str, Number]
    parameters: Parameters
    dropped_predictors: tuple[Text, ...] = ()
    notes: tuple[Text, ...] = ()
    evidence: Annotated[Mapping[str, Any], AfterValidator(documents.frozen)] = Field(
        default_factory=FrozenDict
    )

    @field_validator("terms")
    @classmethod
    def _known_terms(cls, terms: Mapping[str, float], info: ValidationInfo) -> Mapping[str, float]:
        if "model" not in info.data:
            return terms
        if not terms:
            raise ValueError("is empty; a release needs at least one term")
        model = info.data["model"]
        spelt: dict[str, float] = {}
        for name, coefficient in terms.items():
            known = _catalogue_name(model, name)
            if known in spelt:
                raise ValueError(f"has the interaction {known!r} in both orders; keep one")
            spelt[known] = coefficient
        return FrozenDict({name: spelt[name] for name in TERMS[model] if name in spelt})

    @field_validator("parameters", mode="wrap")
    @classmethod
    def _parameters_of_model(
        cls, value: Any, _: ValidatorFunctionWrapHandler, info: ValidationInfo
    ) -> Any:
        if "model" not in info.data:
            return value
        return PARAMETERS[info.data["model"]].model_validate(value)

    @model_validator(mode="after")
    def _mixed_models_match_terms(self) -> Self:
        if isinstance(self.parameters, Day4Parameters):
            models = self.parameters.mixed_models
            variables = variables_of(terms_named(self.model, self.terms))
            needed = {variable.test: variable.name for variable in variables if variable.test}
            for test, term in needed.items():
                if test not in models:
                    raise ValueError(
                        f"the term {term!r} needs its mixed model, parameters.mixed_models.{test}"
                    )
            for test in models:
                if test not in needed:
                    raise ValueError(
                        f"no term uses parameters.mixed_models.{test}; add the term or remove it"
                    )
        return self

    @model_validator(mode="after")
    def _can_be_read_back(self) -> Self:
        _check_size(self.to_json().encode())
        return self

    @property
    def release_id(self) -> str:
        return documents.content_id(self.model, self)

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
        """Without a baseline hazard, a release of `dynamic_48h` only ranks."""
        parameters = self.parameters
        return not isinstance(parameters, DynamicParameters) or bool(parameters.baseline_hazard)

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


def _catalogue_name(model: str, name: str) -> str:
    for spelling in (name, ":".join(reversed(name.split(":")))):
        if spelling in TERMS[model]:
            return spelling
    alike = [known for known in TERMS[model] if (":" in known) == (":" in name)]
    raise ValueError(f"has {quoted(name)}, an unknown term for {model}{nearest(name, alike)}")


def bundled_releases() -> list[Release]:
    """The published releases that come with wardcast."""
    paths = sorted((files("scoring") / "bundled").iterdir(), key=lambda path: path.name)
    return [Release.from_json(path.read_bytes()) for path in paths if path.name.endswith(".json")]
