"""The codes that staging could not read, and a draft of codes.csv for them."""

from dataclasses import dataclass
from pathlib import Path

from orchestration.admin.inspection.drafts import COMMON_TEXT_ROWS, write_rows
from orchestration.admin.inspection.guessing import Guess, descriptions, guess
from orchestration.admin.inspection.labels import Label, code_key
from orchestration.core.site import Site
from orchestration.ingest.seeds import meanings, seed_rows
from orchestration.ingest.sources import source_of
from orchestration.warehouse import Warehouse

# The median of fewer results could be one very sick patient's.
_ROWS_FOR_USUAL_MEDIAN = 20


@dataclass(frozen=True)
class UnreadCode:
    code: str
    label: str | None
    rows: int
    units: list[str]
    """The commonest first, with '' for none."""
    typical: str
    guess: Guess | None
    unit_to_add: str
    note: str


def unread_codes(
    site: Site, warehouse: Warehouse, labels: dict[str, set[Label]]
) -> list[UnreadCode]:
    """List unknown codes, and known ones with a missing or wrong unit, commonest first.

    A code that only `*` ignores is among them if it seems to be one that a model could use.
    """
    has_labels = source_of(site).labels_observations
    rows = warehouse.execute(f"""
        with unread as (
            select codes.*, text.value, {"text._label" if has_labels else "null::varchar"} as label,
                try_cast(ltrim(text.value, '<>= ') as double) as number
            from {{staging}}.stg_observation_text as text
            inner join {{staging}}.stg_observation_codes as codes
                on text.code = codes.code and coalesce(text.unit, '') = codes.unit
                    and coalesce(text.specimen, '') = codes.specimen
            where coalesce(text._unused, 'concept_not_needed') = 'concept_not_needed' and (
                codes.problem in ('unknown_code', 'unknown_unit', 'missing_unit')
                    and codes.unused is null
                or codes.is_ignored
                    and lower(codes.code) not in (select lower(code) from {{raw}}.site_codes)
            )
        ), by_unit as (
            select code, unit, mode(label) as label, min(named_concept) as concept,
                count(*) as row_count, bool_or(is_ignored) as is_ignored,
                quantile_disc(number, [0.05, 0.5, 0.95]) filter (where isfinite(number)) as spread
            from unread group by code, unit
        ), texts as (
            select code, list(value order by row_count desc, value)[:3] as texts
            from (select code, value, count(*) as row_count from unread
                where number is null and value is not null group by all)
            where row_count >= {COMMON_TEXT_ROWS} group by code
        )
        select code, min(label) as label, min(concept) as concept, sum(row_count) as row_count,
            bool_or(is_ignored) as is_ignored,
            list(unit order by row_count desc, unit) as units, any_value(texts) as texts,
            first(spread order by row_count desc, unit) as spread
        from by_unit left join texts using (code) group by code order by row_count desc, code""")
    judged = [_with_guess(warehouse, row, labels.get(code_key(row["code"]), set())) for row in rows]
    return [
        each for each, row in zip(judged, rows, strict=True) if each.guess or not row["is_ignored"]
    ]


def write_codes_draft(path: Path, codes: list[UnreadCode]) -> None:
    overrides = ["unit_override", "specimen_override", "value_map"]
    evidence = ["name", "rows", "units seen", "typical", "note"]
    write_rows(
        path,
        ["code", "concept", "unit", "specimen", *overrides, *evidence],
        (
            [
                each.code,
                each.guess.concept if each.guess else "",
                each.unit_to_add,
                each.guess.specimen if each.guess else "",
                *[""] * len(overrides),
                each.label or "",
                each.rows,
                ", ".join(filter(None, each.units)),
                each.typical,
                each.note,
            ]
            for each in codes
        ),
    )


def _with_guess(warehouse: Warehouse, row: dict, labels: set[Label]) -> UnreadCode:
    labels = labels or {Label(row["label"] or "")}
    low, median, high = row["spread"] or (None, None, None)
    typical = (
        ", ".join(row["texts"] or ()) if median is None else f"{median:g} ({low:g} to {high:g})"
    )
    known = row["concept"] and Guess(row["concept"], "", "its code")
    guesses = {guess(row["code"], label.name, label.specimen) for label in labels}
    guessed, unit, note = known or (guesses.pop() if len(guesses) == 1 else None), "", ""
    rows = int(row["row_count"])
    if guessed:
        fits, unit, note = _check(warehouse, guessed, row["units"][0], median, rows)
        guessed = guessed if fits else None
    note = f"now ignored by *; {note}" if row["is_ignored"] else note
    name = " or ".join(sorted(map(str, labels)))
    return UnreadCode(row["code"], name or None, rows, row["units"], typical, guessed, unit, note)


def _check(
    warehouse: Warehouse, guessed: Guess, unit: str, median: float | None, rows: int
) -> tuple[bool, str, str]:
    """Return whether unit and median fit the concept, any unit to add, and a note."""
    concept = next(row for row in seed_rows("concepts") if row["concept"] == guessed.concept)
    basis = f"from {guessed.basis}"
    if median is None and guessed.concept in meanings():
        return True, "", basis
    if concept["kind"] == "coded":
        return True, "", f"{basis}; say in value_map what its numbers mean"
    doubt = f"like {guessed.concept}, but"
    if median is None:
        return False, "", f"{doubt} no value is a number"
    fitting = _fitting_units(concept, median, rows)
    if not fitting:
        return False, "", f"{doubt} not with these values"
    if unit:
        readings = warehouse.execute(
            "select unit from {staging}.unit_readings where written = :unit", unit=unit
        )
        if {row["unit"] for row in readings} & set(fitting):
            return True, "", f"{basis} and unit"
        if readings:
            return False, "", f"{doubt} not with these values in {unit}"
        return False, "", f"{doubt} {unit} is no known unit. The values fit {' or '.join(fitting)}"
    if concept["unit_is_implied"] == "true" and concept["unit"] in fitting:
        return True, "", basis
    if len(fitting) == 1:
        return True, fitting[0], f"{basis}; the unit is the only one that fits the values"
    return True, "", f"{basis}; fill in the unit: {' or '.join(fitting)}"


def _fitting_units(concept: dict[str, str], median: float, rows: int) -> list[str]:
    """Return the units in which the median is usual or, with few results, at least possible."""
    own = {"unit": concept["unit"], "addend": "0", "factor": "1"}
    others = [row for row in seed_rows("unit_conversions") if row["concept"] == concept["concept"]]
    usual = descriptions()[concept["concept"]].usual if rows >= _ROWS_FOR_USUAL_MEDIAN else None
    low, high = usual or (float(concept["lowest"]), float(concept["highest"]))
    return [
        row["unit"]
        for row in (own, *others)
        if low <= (median + float(row["addend"])) * float(row["factor"]) <= high
    ]
