"""What a model is made of: clinical variables, and the terms computed from them.

It imports neither NumPy nor pandas, so that the command line can print labels quickly.
`scoring.design` does the arithmetic.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

INTERCEPT = "intercept"


@dataclass(frozen=True)
class Caveat:
    """Words to show beside a score when a mart column holds the given value."""

    column: str
    text: str
    value: int = 1


@dataclass(frozen=True)
class Variable:
    """One clinical input, and one row of a score's explanation."""

    name: str
    column: str
    label: str
    unit: str = ""
    # An unremarkable adult's value. A linear model is explained against it; it changes no score.
    normal: float = 0
    decimals: int = 1
    # Feeds that it cannot do without, and feeds that it uses where a site has them.
    feeds: tuple[str, ...] = ()
    optional_feeds: tuple[str, ...] = ()
    # The levels of a text column. The variable's value is a position in this tuple.
    levels: tuple[str, ...] = ()
    is_flag: bool = False
    when_missing: str = ""
    # With no value its terms are 0 and the row is still scored, even without an indicator.
    may_be_missing: bool = False
    caveats: tuple[Caveat, ...] = ()
    # Where one of these holds the value cannot be used, and the row is not scored.
    unusable_when: tuple[Caveat, ...] = ()
    # The laboratory test whose trajectory gives `column`, which is then not a mart column.
    test: str | None = None
    # 1 if risk can only rise with the value, and −1 if it can only fall. Trees are held to this.
    direction: int = 0
    # A wrong value stays in it for the rest of the stay, and not only for the model's window.
    spans_stay: bool = False

    @property
    def has_default(self) -> bool:
        """Whether it has a value, such as "no" or air, even where its feed is absent."""
        return self.is_flag or bool(self.caveats)

    @property
    def missing_text(self) -> str:
        return self.when_missing or f"{self.label} not recorded"

    def rounded(self, value: Any) -> Any:
        """Round a number or an array for display: half up, as NEWS2 does before banding."""
        scale = 10**self.decimals
        return (value * scale + 0.5 + 1e-9) // 1 / scale

    def format(self, value: float | None) -> str:
        """The value as a person reads it, such as "28 /min", "yes" or "new confusion"."""
        if value is None or value != value:
            return "not recorded"
        if self.levels:
            return self.levels[int(value)].replace("_", " ")
        if self.is_flag:
            return "yes" if value else "no"
        return f"{self.rounded(value):.12g} {self.unit}".rstrip()

    def describe(self, value: float) -> str:
        """The label with the value, such as "lowest respiratory rate 28 /min"."""
        if self.is_flag and value == 1:
            return self.label
        separator = ": " if self.levels or self.is_flag else " "
        return f"{self.label}{separator}{self.format(value)}"


class Form(Enum):
    """How a term is computed from its variable's value x and its own constant k."""

    LINEAR = auto()  # x
    LOG = auto()  # ln x
    INVERSE_ROOT = auto()  # 1 / √x
    BELOW = auto()  # 1 when x < k
    EQUALS = auto()  # 1 when x = k
    SHORTFALL = auto()  # max(0, k − x)
    EXCESS = auto()  # max(0, x − k)
    NOT_RECORDED = auto()  # 1 when there is no x


@dataclass(frozen=True)
class Term:
    """One column of a design matrix. Its mart column, unit and feeds are its variable's."""

    name: str
    label: str
    variable: Variable
    form: Form = Form.LINEAR
    constant: float = 0

    @property
    def factors(self) -> tuple["Term", ...]:
        return (self,)


@dataclass(frozen=True)
class Interaction:
    """The product of two terms of different variables."""

    factors: tuple[Term, Term]

    @property
    def name(self) -> str:
        return ":".join(factor.name for factor in self.factors)

    @property
    def label(self) -> str:
        return " × ".join(factor.label for factor in self.factors)


@dataclass(frozen=True)
class Item:
    """One line of a points score, with the mart column that holds its points."""

    variable: Variable
    points_column: str


def variables_of(terms: Iterable[Term | Interaction]) -> list[Variable]:
    """The variables that the terms read, each once, in order of first use."""
    return list(dict.fromkeys(factor.variable for term in terms for factor in term.factors))


def flag(name: str, label: str, **details: Any) -> Variable:
    return Variable(name, name, label, is_flag=True, **details)


def linear(variable: Variable) -> Term:
    return Term(variable.name, variable.label, variable)


def not_recorded(variable: Variable) -> Term:
    name = f"{variable.name}_not_recorded"
    return Term(name, variable.missing_text, variable, Form.NOT_RECORDED)


def against_first_level(variable: Variable) -> list[Term]:
    return [
        Term(f"{variable.name}_{level}", variable.describe(code), variable, Form.EQUALS, code)
        for code, level in enumerate(variable.levels)
        if code > 0
    ]
