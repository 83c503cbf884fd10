"""Naming a mistake in a site's own SQL.

A database's error can quote a patient's row. So a name is taken from it only if the site wrote
that name itself, in its SQL or its mapping.
"""

import re

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ingest.mapping.document import MAPPING_FILE, SQL_FOLDER
from orchestration.ingest.mapping.plan import Plan, read_plan, sql_names

_LOADER_COLUMNS = ("_load_id", "_file_id", "_line")
# In the words of DuckDB, PostgreSQL and Trino.
_UNKNOWN_COLUMN = re.compile(
    r'Referenced column "([^"]+)"|does not have a column named "([^"]+)"'
    r'|column "([^"]+)" does not exist|column \w+\.(.+?) does not exist'
    r"|Column '(?:\w+\.)?([^']+)' cannot be resolved"
)
_OTHER_MISTAKES = {
    "calls a function that this warehouse lacks, or with the wrong types:": re.compile(
        r"Function with name (\w+) does not exist|argument types '(\w+)\("
        r"|function (\w+)\(.*\) does not exist|Function '(\w+)' not registered"
    ),
    "names a table that is not known:": re.compile(
        r'Table with name (\w+) does not exist|Referenced table "(\w+)" not found'
        r'|relation "(\w+)" does not exist|entry for table "(\w+)"'
    ),
    "has a syntax error at or before": re.compile(
        r"""syntax error at or near "([^"]+)"|mismatched input '([^']+)'"""
    ),
}


def refuse_unparsed(site: Site, message: str) -> None:
    """Parsing reads no data, so its message can be shown."""
    if site.settings.input.source == "mapped" and (models := read_plan(site).site_sql):
        for model in models:
            if f"/site/{model}.sql" in message:
                raise ConfigurationError(
                    f"{site.folder / SQL_FOLDER / model}.sql needs mending. {message}"
                )


def refuse_mistake(site: Site, model: str, message: str) -> None:
    """Raise ConfigurationError if `model` failed on a name that the site has written."""
    if site.settings.input.source != "mapped":
        return
    plan = read_plan(site)
    column = _name_in(message, _UNKNOWN_COLUMN)
    if sql := plan.site_sql.get(model):
        path = f"{site.folder / SQL_FOLDER / model}.sql"
        if _is_written_in(sql, column):
            raise ConfigurationError(
                f'{path} names a column that does not exist: "{column}".{_columns(plan, sql)}'
            )
        for mistake, pattern in _OTHER_MISTAKES.items():
            if _is_written_in(sql, name := _name_in(message, pattern)):
                raise ConfigurationError(f'{path} {mistake} "{name}".')
    elif column and (models := _models_that_must_give(plan, model, column)):
        files = " or ".join(f"{SQL_FOLDER}/{name}.sql" for name in models)
        raise ConfigurationError(
            f'{site.folder / MAPPING_FILE} needs a column "{column}" from {files}, which does not '
            "give it. A model must select each column that its section names, and "
            f"{', '.join(_LOADER_COLUMNS)}."
        )


def _name_in(message: str, pattern: re.Pattern[str]) -> str | None:
    found = pattern.search(message)
    return found[found.lastindex or 0].lower() if found else None


def _is_written_in(sql: str, name: str | None) -> bool:
    return bool(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE))


def _columns(plan: Plan, sql: str) -> str:
    tables = [table for table in plan.tables if _is_written_in(sql, table.name)]
    listed = "".join(f" {table.name} has {', '.join(sql_names(table))}." for table in tables)
    return f"{listed} To store another, list its heading under `columns` in {MAPPING_FILE}."


def _models_that_must_give(plan: Plan, failed_model: str, column: str) -> list[str]:
    parts = plan.parts.get(failed_model.removeprefix("mapped__"), [])
    return sorted(
        {
            part["model"]
            for part in parts
            if part["model"]
            and column in (*_LOADER_COLUMNS, *map(str.lower, part["model_columns"]))
        }
    )
