"""The reporting views, which are the same on the warehouse and in a DuckDB site's reader file.

Each view, and each file of descriptions, is a Jinja template. It is given the model registry as
`models`, the warehouse's `engine`, and the macros of `views/macros.jinja`.
"""

import hashlib
import re
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2

from orchestration.ledger.events import event_within
from orchestration.ledger.terms import join_terms
from orchestration.warehouse.base import identifier, quoted
from scoring.registry import MODELS

_FOLDER = Path(__file__).parent
# Each view's file name starts with a number, because later views read earlier ones.
VIEW_FILES = sorted((_FOLDER / "views").glob("*.sql"))
_SCORE_TYPES = {"time": "timestamp", "risk": "double precision", "points": "integer"}
_DESCRIBED_AS = {"shadow_performance": "model_performance", "hospital_forecast": "bed_forecast"}
_JINJA = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class View:
    name: str
    sql: str
    description: str
    column_texts: Mapping[str, str]
    """The descriptions of every view's columns, by "view.column" or by the column alone."""

    def describe(self, column: str) -> str:
        name = _DESCRIBED_AS.get(self.name, self.name)
        return self.column_texts.get(f"{name}.{column}") or self.column_texts.get(column, "")

    def reads(self, schema: str) -> list[str]:
        """Return the tables of "ledger", or the views of "reporting", that the SQL names."""
        return sorted(set(re.findall(rf"\{{{schema}\}}\.(\w+)", self.sql)))


def reporting_views(engine: str = "duckdb") -> list[View]:
    """Render every view, each after those that it reads. This needs no warehouse."""
    names = {"models": MODELS, "engine": engine, "event_within": event_within}
    names |= {"join_terms": join_terms}
    names |= vars(_JINJA.get_template("views/macros.jinja").module)

    def rendered(file: Path) -> str:
        return _JINJA.get_template(file.relative_to(_FOLDER).as_posix()).render(names)

    texts: dict[str, dict[str, str]] = {"views": {}, "columns": {}}
    for file in sorted((_FOLDER / "descriptions").glob("*.toml")):
        for section, described in tomllib.loads(rendered(file)).items():
            texts[section] |= described
    files = {file.stem.partition("_")[2]: file for file in VIEW_FILES}
    return [
        View(name, rendered(file), texts["views"][name], texts["columns"])
        for name, file in files.items()
    ]


def views_digest(engine: str) -> str:
    """Return a hash of the rendered text, which therefore changes with the registry too."""
    views = reporting_views(engine)
    texts = [(view.name, view.sql, view.description) for view in views]
    return hashlib.sha256(repr([texts, views[0].column_texts]).encode()).hexdigest()


def create_views(
    execute: Callable[[str], object],
    columns_of: Callable[[str], list[str]],
    exists: Callable[[str], bool] = lambda name: False,
    engine: str = "duckdb",
) -> None:
    """Replace the views in place, which keeps analysts' grants and dependent views."""
    for view in reporting_views(engine):
        relation, query = "{reporting}." + view.name, view.sql
        if exists(view.name):
            query = _keeping_columns(
                query, columns_of(relation), columns_of(f"({query}) as wanted")
            )
        execute(f"create or replace view {relation} as {query}")
        execute(f"comment on view {relation} is {quoted(view.description)}")
        for column in columns_of(relation):
            execute(f"comment on column {relation}.{column} is {quoted(view.describe(column))}")


def _keeping_columns(query: str, old: list[str], new: list[str]) -> str:
    """PostgreSQL replaces a view only if its old columns stay, and come before any new ones.

    The columns of a model that has left the registry therefore stay, as nulls.
    """
    if new[: len(old)] == old:
        return query

    def selected(name: str) -> str:
        kind = _SCORE_TYPES.get(name.rpartition("_")[2], "text")
        return identifier(name) if name in new else f"cast(null as {kind}) as {identifier(name)}"

    return f"select {', '.join(map(selected, dict.fromkeys(old + new)))} from ({query}) as wanted"
