"""Mistakes in a mapping that would otherwise show only as missing or wrong data."""

import re
from collections.abc import Iterator

from orchestration.core.site import Site
from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.mapping.document import MAPPING_FILE, SQL_FOLDER, Mapping, Part
from orchestration.ingest.seeds import meanings

_SUBJECTS = {"kind": "intervention"}
# These are subjects of words.csv too, but hold more than those subjects' meanings.
_FREE_TEXT = ("drug", "route", "value", "unit", "specimen", "ethnicity")
_TIME = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d(:\d\d)?Z?)?")


def mistakes(site: Site, mapping: Mapping, site_sql: dict[str, str]) -> Iterator[str]:
    used = set()
    for contract in CONTRACT:
        parts = mapping.parts(contract.name)
        if contract.must_exist and not parts:
            yield (
                f"It has no [[{contract.name}]] section. `wardcast inspect` lists the input's "
                f"tables and columns, and the comments in {MAPPING_FILE} show the form"
            )
        for number, part in enumerate(parts, start=1):
            used.add(part.table)
            for mistake in _in_part(part, contract, site_sql):
                yield f"[[{contract.name}]] #{number} {mistake}"
    labelling = {labels.table for labels in mapping.labels}
    for name, table in mapping.tables.items():
        if name not in used | labelling and not table.columns:
            yield f"No section reads [tables.{name}], and it lists no `columns` for SQL to read"
    settings = site.settings.input
    for name in sorted(filter(None, used)):
        has_key = name in mapping.tables and mapping.tables[name].key
        if settings.is_database and not has_key and name not in settings.snapshots:
            yield (
                f"A row of {name} that is edited in the database could be taken for a new one. "
                f"Give [tables.{name}] a `key`, or list the table in input.snapshots"
            )


def _in_part(part: Part, contract: InputTable, site_sql: dict[str, str]) -> Iterator[str]:
    given = part.columns.keys()
    if unknown := given - set(contract.columns):
        yield f"names {', '.join(sorted(unknown))}. Its columns are {', '.join(contract.columns)}"
    from_wide = {"code", "value"} if part.wide else set()
    if lacking := [name for name in contract.required if name not in given | from_wide]:
        yield f"needs {', '.join(lacking)}"
    if part.wide and (given & from_wide or part.blood_pressure):
        yield "has `wide`, which takes the place of `code`, `value` and `blood_pressure`"
    if (part.wide or part.blood_pressure) and contract.name != "observations":
        yield "has `wide` or `blood_pressure`, which are for observations"
    if part.model and part.model not in site_sql:
        yield f"reads a model, but there is no {SQL_FOLDER}/{part.model}.sql"
    for name, column in part.columns.items():
        if column.date and name not in contract.times:
            yield f"gives {name} a date and time, but it is not a time"
        if column.lengths and name not in contract.times:
            yield f"adds a length to {name}, but it is not a time"
        elif column.lengths and column.constant and not _TIME.fullmatch(column.constant):
            yield f"must give the constant of {name} as YYYY-MM-DD or YYYY-MM-DD HH:MM"
        if name == contract.owner and (column.fallback or not column.column):
            yield f"must take {name} from one column"
        elif column.fallback and name in contract.ids:
            yield f"gives {name} a fallback, which an id cannot have"
        allowed = _meanings(name)
        for target in filter(None, [*column.values.values(), column.otherwise, column.constant]):
            if allowed and target not in allowed:
                yield f'makes {name} "{target}". Use "" or one of {", ".join(sorted(allowed))}'


def _meanings(column: str) -> set[str]:
    if column == "status":
        return meanings()["status"] | {"cancelled"}
    return set() if column in _FREE_TEXT else meanings().get(_SUBJECTS.get(column, column), set())
