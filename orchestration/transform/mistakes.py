"""Naming a mistake in a site's own dbt files.

A database's error can quote a patient's row. So a name is taken from it only if the site wrote
that name itself, or the input contract has it.
"""

import re

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.mapping.document import MAPPING_FILE, SQL_FOLDER
from orchestration.ingest.mapping.plan import MappingPlan, sql_names
from orchestration.ingest.tables import REPLACEMENT_PREFIX, mapping_of
from orchestration.transform.project import Files, Node, is_own

# `wardcast forget` erases in these schemas, and cannot reach what other materializations write.
_SCHEMAS = ("staging", "marts")
_MATERIALIZATIONS = ("view", "table", "incremental", "ephemeral")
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
    "uses a macro or variable that is not defined:": re.compile(r"'(\w+)' is undefined"),
    "has a syntax error at or before": re.compile(
        r"""syntax error at or near "([^"]+)"|mismatched input '([^']+)'"""
    ),
}


def refuse_unparsed(site: Site, own_files: Files, message: str) -> None:
    """Parsing reads no data, so its message can be shown."""
    if own_files:
        named = [
            str(site.folder / name) for name in own_files if name.rpartition("/")[2] in message
        ]
        place = " or ".join(named) or f"A dbt file in {site.folder}"
        raise ConfigurationError(f"{place} needs mending. {' '.join(message.split())}")


def refuse_misplaced(site: Site, nodes: dict[str, Node]) -> None:
    schemas = [site.settings.warehouse.schema_prefix + schema for schema in _SCHEMAS]
    for node in nodes.values():
        config = node["config"]
        if is_own(node["original_file_path"]) and (
            node["schema"] not in schemas
            or config["database"]
            or config["materialized"] not in (*_MATERIALIZATIONS, "work_table", "seed", "test")
        ):
            raise ConfigurationError(
                f"{site.folder / node['original_file_path']} needs mending. Its schema must be "
                f"{' or '.join(_SCHEMAS)}, and it must be materialized as one of: "
                f"{', '.join(_MATERIALIZATIONS)}. `wardcast forget` could not erase it otherwise."
            )


def refuse_failed(
    site: Site, own_nodes: dict[str, Node], node: Node | None, name: str, message: str
) -> None:
    """Raise ConfigurationError if a node failed on a name that the site has written.

    `node` is None if the one that failed is wardcast's.
    """
    plan, column = mapping_of(site), _name_in(message, _UNKNOWN_COLUMN)
    if node:
        path = site.folder / node["original_file_path"]
        sql = f"{node['raw_code']} {node.get('test_metadata', '')}"
        if _is_written_in(sql, column):
            advice = _columns(plan, sql) if plan else ""
            raise ConfigurationError(
                f'{path} names a column that does not exist: "{column}".{advice}'
            )
        for mistake, pattern in _OTHER_MISTAKES.items():
            if _is_written_in(sql, found := _name_in(message, pattern)):
                raise ConfigurationError(f'{path} {mistake} "{found}".')
    elif column and plan and (models := _models_that_must_give(plan, name, column)):
        files = " or ".join(f"{SQL_FOLDER}/{model}.sql" for model in models)
        raise ConfigurationError(
            f'{site.folder / MAPPING_FILE} needs a column "{column}" from {files}, which does not '
            "give it. A model must select each column that its section names, and "
            f"{', '.join(_LOADER_COLUMNS)}."
        )
    elif column and (paths := _replacements_that_must_give(own_nodes, column)):
        raise ConfigurationError(
            f'{" or ".join(paths)} lacks the column "{column}". A model that replaces an input '
            "table must select every column of `source_rows`."
        )


def _name_in(message: str, pattern: re.Pattern[str]) -> str | None:
    found = pattern.search(message)
    return found[found.lastindex or 0].lower() if found else None


def _is_written_in(sql: str, name: str | None) -> bool:
    return bool(name and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE))


def _columns(plan: MappingPlan, sql: str) -> str:
    tables = [table for table in plan.tables if _is_written_in(sql, table.name)]
    listed = "".join(f" {table.name} has {', '.join(sql_names(table))}." for table in tables)
    cure = f" To store another, list its heading under `columns` in {MAPPING_FILE}."
    return listed and listed + cure


def _replacements_that_must_give(own_nodes: dict[str, Node], column: str) -> list[str]:
    names = [
        REPLACEMENT_PREFIX + table.name
        for table in CONTRACT
        if column in (*table.columns, *_LOADER_COLUMNS, "_fault", "_unused")
    ]
    return [node["original_file_path"] for node in own_nodes.values() if node["name"] in names]


def _models_that_must_give(plan: MappingPlan, failed_model: str, column: str) -> list[str]:
    parts = plan.parts.get(failed_model.removeprefix("mapped__"), [])
    return sorted(
        {
            part["model"]
            for part in parts
            if part["model"]
            and column in (*_LOADER_COLUMNS, *map(str.lower, part["model_columns"]))
        }
    )
