"""The reporting views, which are the same on the warehouse and in a DuckDB site's reader file."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from orchestration.warehouse.base import identifier, quoted
from scoring.catalogue import MODELS

_FOLDER = Path(__file__).parent
# Each view's file name starts with a number, because later views read earlier ones.
VIEW_FILES = sorted((_FOLDER / "views").glob("*.sql"))
DESCRIPTION_FILES = sorted((_FOLDER / "descriptions").glob("*.toml"))


def create_views(
    execute: Callable[[str], object],
    columns_of: Callable[[str], list[str]],
    exists: Callable[[str], bool] = lambda name: False,
) -> None:
    """Replace the views in place, which keeps analysts' grants and dependent views."""
    descriptions = _descriptions()
    for file in VIEW_FILES:
        name = file.stem.partition("_")[2]
        view = "{reporting}." + name
        query = file.read_text(encoding="utf-8")
        if exists(name):
            # PostgreSQL replaces a view only if any new columns come after the old ones.
            wanted = columns_of(f"({query}) as wanted")
            if (in_order := list(dict.fromkeys(columns_of(view) + wanted))) != wanted:
                query = f"select {', '.join(map(identifier, in_order))} from ({query}) as wanted"
        execute(f"create or replace view {view} as {query}")
        execute(f"comment on view {view} is {quoted(descriptions['views'][name])}")
        for column in columns_of(view):
            text = _describe(descriptions, name, column)
            execute(f"comment on column {view}.{column} is {quoted(text)}")


def _descriptions() -> dict[str, dict[str, str]]:
    merged: dict[str, dict[str, str]] = {}
    for file in DESCRIPTION_FILES:
        for section, texts in tomllib.loads(file.read_text(encoding="utf-8")).items():
            merged.setdefault(section, {}).update(texts)
    return merged


def _describe(descriptions: dict[str, Any], view: str, column: str) -> str:
    for key in (f"{view}.{column}", column):
        if key in descriptions["columns"]:
            return descriptions["columns"][key]
    model = next(model for model in MODELS if column.startswith(f"{model}_"))
    return descriptions["board_columns"][column.removeprefix(f"{model}_")].format(model=model)
