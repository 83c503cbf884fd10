"""The dbt project's seeds, for the Python that must agree with them."""

import csv
from functools import cache
from importlib.resources import files


@cache
def seed_rows(name: str) -> tuple[dict[str, str], ...]:
    text = files("dbt_project").joinpath(f"seeds/{name}.csv").read_text(encoding="utf-8")
    return tuple(csv.DictReader(text.splitlines()))
