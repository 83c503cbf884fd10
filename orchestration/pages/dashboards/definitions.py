"""Reading the dashboards' definitions: TOML files whose SQL is a Jinja template."""

import tomllib
from typing import Any, Literal, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel, ConfigDict

from orchestration.pages.dashboards import SUPERSET_FOLDER
from orchestration.pages.reports import wording
from orchestration.warehouse.base import quoted
from scoring.registry import MODELS, RISK_MODELS

FOLDER = SUPERSET_FOLDER / "dashboards"
Kind = Literal["text", "link", "count", "percent", "decimal", "precise", "time", "month", "flag"]


class Column(NamedTuple):
    label: str
    sql: str
    kind: Kind = "text"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Query(_Strict):
    title: str
    source: str = ""
    columns: list[Column] = []
    # Columns that filters and colours read, and that the page does not show.
    hidden: list[Column] = []
    # SQL expressions, each perhaps followed by " desc".
    order: list[str] = []

    @property
    def labels(self) -> list[str]:
        return [column.label for column in self.columns + self.hidden]


class Panel(Query):
    """One chart or note. In a plot, the first column is the axis and each other is a series."""

    kind: Literal["table", "banner", "tiles", "caption", "line", "bars", "note"] = "table"
    tab: str | None = None
    # A plot keeps its share of the width even on a phone, so only notes should be narrower.
    width: int = 12
    height: int
    text: str = ""
    # For a line, the hidden flag of the rows that it shows when no filter has chosen others.
    by_default: str | None = None
    # The least width of some columns, in pixels.
    widths: dict[str, int] = {}
    # For each column, the tone of cells that begin with each text.
    tones: dict[str, dict[str, str]] = {}


class Filter(_Strict):
    """A dashboard's filter, which applies to every panel that has a column of this name."""

    column: str
    # A required filter holds one value, at first the one that the choices' order puts first.
    required: bool = False
    # The filters whose choice narrows this one's.
    within: list[str] = []


class Dashboard(_Strict):
    title: str
    slug: str
    panels: list[Panel]
    filters: list[Filter] = []
    choices: Query | None = None


def filter_id(column: str) -> str:
    return f"NATIVE_FILTER-{column.replace(' ', '-')}"


def read_dashboards() -> list[Dashboard]:
    jinja = Environment(loader=FileSystemLoader(FOLDER), undefined=StrictUndefined)
    jinja.globals |= {"wording": wording, "models": MODELS, "risk_models": RISK_MODELS}
    jinja.filters["quoted"] = quoted
    jinja.globals["filter_id"] = filter_id
    jinja.globals |= vars(jinja.get_template("macros.sql.jinja").module)

    def rendered(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rendered(each) for key, each in value.items()}
        if isinstance(value, list):
            return [rendered(each) for each in value]
        return jinja.from_string(value).render() if isinstance(value, str) else value

    files = {
        file.stem: rendered(tomllib.loads(file.read_text(encoding="utf-8")))
        for file in sorted(FOLDER.glob("*.toml"))
    }
    banner = files.pop("banner")
    return [
        Dashboard.model_validate(document | {"panels": [banner, *document["panels"]]})
        for document in files.values()
    ]
