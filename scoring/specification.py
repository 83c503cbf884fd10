"""The types in which a module of `scoring.models` specifies its model.

A specification is plain data, so that the command line can read it without NumPy or pandas. It
names its kind of parameters and its fitting methods, and the layers above look them up.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal

from scoring.terms import INTERCEPT, Interaction, Item, Term, Variable, not_recorded, variables_of

LANDMARKS, ADMISSIONS, TRAJECTORIES = "landmark_features", "admission_features", "lab_trajectories"
DEFAULT_VARIANT = "full"


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The rows of one mart that a model scores, and the outcome that those scores predict."""

    mart: ClassVar[str]
    keys: ClassVar[tuple[str, ...]]
    # A row takes the release that covers this time or, where it is null, the as-of time.
    coverage_column: ClassVar[str]

    time_column: str
    # Holds the reason why the model does not apply to a row. Without one it applies to every adult.
    ineligible_column: str | None = None
    # The outcome is death within this many hours or, with None, at any time in the stay.
    horizon_hours: int | None = None
    # How long a value can affect a score. With None it does so for good.
    window_hours: int | None = None
    # The one reason that a points score gives for having no total, in place of one for each item.
    when_incomplete: str | None = None
    # Columns whose text is noted beside a score, or beside its missing inputs, each with a prefix.
    alerts: Mapping[str, str] = field(default_factory=dict)

    @property
    def kinds(self) -> tuple[str, ...]:
        """The values of `kind` in these scores. The board shows the last."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class AtLandmarks(Rows):
    """Score each daily landmark, and each inpatient at the run's as-of time."""

    mart = LANDMARKS
    keys = ("admission_id", "kind", "prediction_time")
    coverage_column = "prediction_time"

    time_column: str = "prediction_time"
    horizon_hours: int | None = 48
    # A bare annotation would inherit the default, and this one must be given.
    window_hours: int = field()

    @property
    def kinds(self) -> tuple[str, ...]:
        return ("landmark", "current")


@dataclass(frozen=True, kw_only=True)
class OncePerAdmission(Rows):
    """Score each admission once, at the time in `time_column`."""

    mart = ADMISSIONS
    keys = ("admission_id",)
    coverage_column = "ended_at"

    kind: str = "admission"

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.kind,)


@dataclass(frozen=True, kw_only=True)
class Model:
    """What risk models and points scores have in common."""

    name: str
    display_name: str
    question: str
    # Models are listed by position, then by name.
    position: int = 100
    # At most one for each mart. The board shows the first.
    rows: tuple[Rows, ...]
    # The model's own table or view in `marts`, which is joined to those rows by their keys.
    dbt_model: str | None = None
    # Whom it is for. "site" follows the site's `population` setting.
    population: Literal["all_adults", "covid", "site"] = "all_adults"
    # Groups of feeds of which it needs at least one.
    alternative_feeds: tuple[tuple[str, ...], ...] = ()
    extra_board_columns: tuple[str, ...] = ()

    @property
    def results(self) -> tuple[str, ...]:
        raise NotImplementedError

    @property
    def board_kind(self) -> str:
        return self.rows[0].kinds[-1]

    @property
    def board_columns(self) -> tuple[str, ...]:
        """The columns of `ward_board`, without the prefix `<name>_`."""
        usual = ("status", "reason", "time", *self.results, "drivers", "assumptions")
        return (*self.extra_board_columns, *usual, *["changes"] * self.at_landmarks)

    @property
    def at_landmarks(self) -> bool:
        return self.rows[0].mart == LANDMARKS

    @property
    def horizon_hours(self) -> int | None:
        return self.rows[0].horizon_hours

    @property
    def inputs(self) -> Mapping[str, Variable]:
        """The label, unit and format of each `term` that its explanations can hold."""
        raise NotImplementedError

    def rows_in(self, mart: str) -> Rows:
        for rows in self.rows:
            if rows.mart == mart:
                return rows
        marts = " and ".join(rows.mart for rows in self.rows)
        raise ValueError(f"{self.name} reads {marts}, not {mart}")


@dataclass(frozen=True)
class Band:
    """Applies from `lowest_total` upwards, if some item has at least `item_points`."""

    name: str
    lowest_total: int
    item_points: int = 0


@dataclass(frozen=True, kw_only=True)
class PointsScore(Model):
    """A score whose items get their points in SQL. It has no release, and gives no risk."""

    items: tuple[Item, ...]
    # Mildest first. A score takes the last band that applies.
    bands: tuple[Band, ...]
    # Without one, the total is the sum of the items' points.
    total_column: str | None = None

    @property
    def results(self) -> tuple[str, ...]:
        return ("points", "band")

    def __post_init__(self) -> None:
        totals = [band.lowest_total for band in self.bands]
        if totals[:1] != [0] or totals != sorted(totals):
            raise ValueError(f"the bands of {self.name} must rise from a lowest total of 0")

    @cached_property
    def inputs(self) -> Mapping[str, Variable]:
        return {item.variable.name: item.variable for item in self.items}


@dataclass(frozen=True)
class Variant:
    """One way to fit a model. `method` is a module of `scoring.fitting.methods`."""

    method: str
    # Its terms, if they are not the model's candidates.
    terms: tuple[str, ...] | None = None
    # The kind of parameters that it makes, if that is not the model's usual one.
    parameters: str | None = None


@dataclass(frozen=True)
class CrossValidation:
    folds: int
    average: Literal["mean", "median"]
    is_repeated: bool = False


@dataclass(frozen=True, kw_only=True)
class Fitting:
    """How a model is fitted, what it is compared with, and the limit that it must meet."""

    variants: Mapping[str, Variant]
    # The fields of `FitOptions` that it takes besides those of every model.
    options: tuple[str, ...] = ()
    # A fit is refused unless one of these blood tests is left among its candidates.
    blood_tests: tuple[Variable, ...] = ()
    # Without one, the bootstrap corrects the apparent performance for optimism.
    cross_validation: CrossValidation | None = None
    min_auroc: float
    # The mart's NEWS2 at the moment of prediction. With age, it is the yardstick of every report.
    news2_column: str
    # Whether its risks order the ward board, so that it must match that yardstick.
    orders_the_board: bool = False
    # The points scores that a report compares it with. They too must be in the standard marts.
    comparators: tuple[str, ...] = ("news2", "isaric_4c")
    # The risks that a report tabulates, unless the release has cut-offs of its own.
    thresholds: tuple[float, ...] = (0.02, 0.05, 0.1, 0.2, 0.3)
    net_benefit_up_to: float = 0.5

    def variant(self, name: str) -> Variant:
        """The named variant, or the default one, since `fit all` gives every model one name."""
        return self.variants.get(name, self.variants[DEFAULT_VARIANT])


@dataclass(frozen=True)
class Paper:
    """The publication that a model follows."""

    # As a release's `source` cites it, and as a report does.
    reference: str
    citation: str
    # By measure: in development, and in the paper's own validation.
    figures: Mapping[str, tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class RiskModel(Model):
    """A model that predicts from a release."""

    # A fit reads the standard marts alone.
    dbt_model: None = field(default=None, init=False)
    # The heading of its reports, and their statement of the outcome.
    title: str
    predicts: str
    # The terms of its usual method, in the order in which they are added up.
    candidates: tuple[Term | Interaction, ...]
    # Other terms that a release may use. Any variable may also have a not-recorded indicator.
    further_terms: tuple[Term, ...] = ()
    # The kind of parameters in a release that names none.
    parameters: str
    # Each is missing just when a patient lacks what a release's `needs` can name.
    complete_set: Variable | None = None
    least_data: Variable | None = None
    # Whether a release's own cut-offs band its risks on the board.
    has_bands: bool = False
    # Flags the patients to whom a release for COVID-19 may give a risk.
    covid_column: str
    fitting: Fitting
    paper: Paper | None = None

    @property
    def results(self) -> tuple[str, ...]:
        return ("risk", "release_id", *["band"] * self.has_bands)

    @cached_property
    def terms(self) -> Mapping[str, Term | Interaction]:
        """Every term that a release may use, by name."""
        indicators = map(not_recorded, variables_of(self.candidates))
        return {term.name: term for term in (*self.candidates, *self.further_terms, *indicators)}

    @cached_property
    def inputs(self) -> Mapping[str, Variable]:
        variables = [
            Variable(INTERCEPT, "", "baseline"),
            *variables_of(self.terms.values()),
            *(Variable(term.name, "", term.label, decimals=3) for term in self.interactions),
        ]
        return {variable.name: variable for variable in variables}

    @property
    def interactions(self) -> list[Interaction]:
        return [term for term in self.candidates if isinstance(term, Interaction)]

    @property
    def reads_trajectories(self) -> bool:
        return any(variable.test for variable in self.inputs.values())

    def terms_named(self, names: Iterable[str]) -> list[Term | Interaction]:
        return [self.terms[name] for name in names]
