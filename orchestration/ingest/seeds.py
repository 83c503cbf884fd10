"""The dbt project's seeds, for the Python that must agree with them."""

import csv
from collections import defaultdict
from functools import cache
from importlib.resources import files


@cache
def seed_rows(name: str) -> tuple[dict[str, str], ...]:
    text = files("dbt_project").joinpath(f"seeds/{name}.csv").read_text(encoding="utf-8")
    return tuple(csv.DictReader(text.splitlines()))


@cache
def meanings() -> dict[str, set[str]]:
    """Return each subject with the meanings that its words can have."""
    found = defaultdict(set)
    for seed in ("spellings", "status_spellings", "stay_spellings"):
        for row in seed_rows(seed):
            found[row["subject"]].add(row["meaning"])
    found["drug"] = {row["ingredient"] for row in seed_rows("drugs")}
    found["unit"] = {row["unit"] for row in seed_rows("unit_spellings")}
    return {
        subject: found["status"] if subject.endswith("_status") else own
        for subject, own in found.items()
    }


def units_of(concept: str) -> set[str]:
    """Return the concept's own unit, and those that can be converted to it."""
    rows = (*seed_rows("concepts"), *seed_rows("unit_conversions"))
    return {row["unit"] for row in rows if row["concept"] == concept}
