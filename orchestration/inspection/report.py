"""What `wardcast inspect` says, a section at a time."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress

from orchestration.cli.output import plain, table
from orchestration.errors import ConfigurationError
from orchestration.inspection.codes import UnreadCode, unread_codes, write_draft
from orchestration.inspection.labels import read_labels
from orchestration.inspection.listing import Found, found_tables
from orchestration.inspection.readiness import readiness
from orchestration.inspection.trial import staged
from orchestration.loading.files import CODES_DRAFT
from orchestration.loading.input_table import InputTable
from orchestration.loading.mapping.document import MAPPING_FILE, Mapping, read_mapping
from orchestration.loading.mapping.plan import read_plan, sql_names
from orchestration.site import Site
from orchestration.warehouse import Warehouse

_CODES_SHOWN = 40
_FATES = ("used", "duplicate", "superseded", "not_needed", "rejected")


def report(site: Site, say: Callable[[str], None]) -> Iterator[str]:
    names = _names_in_sql(site)
    yield "\n".join(["Tables found", *(_described(each, names) for each in found_tables(site))])
    if site.settings.input.source == "mapped" and read_mapping(site) == Mapping():
        yield f"Next: describe these tables in {site.folder / MAPPING_FILE}, and inspect again."
        return
    labels = read_labels(site)
    with staged(site, say) as warehouse:
        yield _rows(warehouse)
        yield from _set_aside(warehouse)
        yield from _kinds_of_stay(warehouse)
        codes = unread_codes(warehouse, labels)
        if codes:
            yield _codes(codes)
        yield _models(warehouse)
    if not codes:
        yield "Every code is known. Next: wardcast run"
        return
    write_draft(site.folder / CODES_DRAFT, codes)
    yield (
        f"Drafted {site.folder / CODES_DRAFT}, with a guess for "
        f"{sum(bool(each.guess) for each in codes)} of {len(codes)} codes. No run reads it.\n"
        "Check each guess and its unit, and copy the right lines, under the header, to codes.csv. "
        "Give the\nconcept `ignore` to codes that no model needs. Then inspect again, or run."
    )


def _names_in_sql(site: Site) -> dict[InputTable, list[str]]:
    """For a site that has SQL of its own, or lists columns for it."""
    if site.settings.input.source == "mapped":
        with suppress(ConfigurationError):
            plan = read_plan(site)
            if plan.site_sql or any(each.columns for each in read_mapping(site).tables.values()):
                return {each: sql_names(each) for each in plan.tables}
    return {}


def _described(found: Found, names_in_sql: dict[InputTable, list[str]]) -> str:
    name = found.name + (f" and {found.files - 1} more" if found.files > 1 else "")
    lines = [f"  {plain(name)}: " + (f"read as {found.table.name}" if found.table else "not read")]
    others = [heading for heading in found.headings if heading not in found.read]
    for title, headings in (
        ("read", found.read),
        ("not read" if found.read else "columns", others),
        ("in your SQL", names_in_sql.get(found.table, []) if found.table else []),
    ):
        if headings:
            text = plain(f"{title}: {', '.join(headings)}")
            lines.append(
                textwrap.fill(text, 100, initial_indent=" " * 4, subsequent_indent=" " * 6)
            )
    return "\n".join(lines)


def _rows(warehouse: Warehouse) -> str:
    counts: dict[str, dict[str, int]] = {}
    for row in warehouse.execute(
        "select table_name, disposition, sum(row_count) as rows from {marts}.row_counts"
        " group by all order by all"
    ):
        counts.setdefault(row["table_name"], {})[row["disposition"]] = row["rows"]
    rows = [[name, *(f"{of.get(fate, 0):,}" for fate in _FATES)] for name, of in counts.items()]
    return table(rows, ["Rows of the contract", *(fate.replace("_", " ") for fate in _FATES)])


def _set_aside(warehouse: Warehouse) -> Iterator[str]:
    if rows := warehouse.execute("""
        select table_name, reason, sum(row_count) as rows, any_value(advice) as advice
        from {marts}.row_counts left join {staging}.rejection_advice using (reason)
        where disposition = 'rejected' group by all order by rows desc, table_name, reason"""):
        cells = [[r["table_name"], r["reason"], f"{r['rows']:,}", r["advice"]] for r in rows]
        yield table(cells, ["Rejected", "reason", "rows", "advice"])


def _kinds_of_stay(warehouse: Warehouse) -> Iterator[str]:
    """What input.terms.admission can choose from."""
    queries = {
        "fhir": """select labels as kind, count(distinct id) as stays,
                count(distinct id) filter (where id = admission_id) as admissions
            from {raw}.fhir_encounter inner join {staging}.fhir_encounters using (id)
            where part is null""",
        "omop": """select visit_concept_id as kind, count(*) as stays,
                count(omop_admissions.visit_occurrence_id) as admissions
            from {raw}.omop_visit_occurrence
            left join {staging}.omop_admissions using (visit_occurrence_id)""",
    }
    if query := queries.get(warehouse.site.settings.input.source):
        rows = warehouse.execute(f"{query} group by kind order by stays desc, kind limit 20")
        cells = [[f"{row['stays']:,}", f"{row['admissions']:,}", row["kind"]] for row in rows]
        yield table(cells, ["Visits", "admissions", "kind, for input.terms.admission"])


def _codes(codes: list[UnreadCode]) -> str:
    cells = [
        [
            textwrap.shorten(f"{each.code} {each.label or ''}", 50, placeholder="…"),
            f"{each.rows:,}",
            ", ".join(unit or "none" for unit in each.units[:3]),
            each.typical[:40],
            each.guess.concept if each.guess else "",
            each.note,
        ]
        for place, each in enumerate(codes)
        if place < _CODES_SHOWN or each.note
    ]
    headers = ["Unmapped code", "rows", "units", "median (5% to 95%)", "guess", ""]
    more = len(codes) - len(cells)
    return table(cells, headers) + (f"\nand {more:,} rarer codes, in the draft" if more else "")


def _models(warehouse: Warehouse) -> str:
    lines = ["Models, with the codes mapped so far"]
    for each in readiness(warehouse):
        text = f"{each.model}: " + (
            f"lacks {', '.join(each.needs)}" if each.needs else "can be fed"
        )
        if each.could_use:
            text += f". A fit could also use {', '.join(each.could_use)}"
        lines.append(textwrap.fill(text, 100, initial_indent="  ", subsequent_indent=" " * 6))
    return "\n".join(lines)
