"""What `wardcast inspect` says, a section at a time."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress

from orchestration.admin.inspection.codes import UnreadCode, unread_codes, write_codes_draft
from orchestration.admin.inspection.guessing import guess
from orchestration.admin.inspection.labels import read_labels
from orchestration.admin.inspection.listing import FoundTable, found_tables
from orchestration.admin.inspection.readiness import readiness
from orchestration.admin.inspection.trial import staged
from orchestration.admin.inspection.words import UnreadWord, unread_words, write_words_draft
from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.core.text import plain, table
from orchestration.ingest.files import CODES_DRAFT, WORDS_DRAFT
from orchestration.ingest.input_table import InputTable
from orchestration.ingest.mapping.document import EMPTY_MAPPING, MAPPING_FILE, read_mapping
from orchestration.ingest.mapping.plan import read_plan, sql_names
from orchestration.ingest.sources import source_of
from orchestration.warehouse import Warehouse

_LINES_SHOWN = 40
_FATES = ("used", "duplicate", "superseded", "not_needed", "rejected")


def report(site: Site, say: Callable[[str], None]) -> Iterator[str]:
    is_mapped = source_of(site).has_mapping
    names = _names_in_sql(site) if is_mapped else {}
    tables = [_described(each, is_mapped, names) for each in found_tables(site)]
    yield "\n".join(["Tables found", *tables])
    if is_mapped and read_mapping(site) == EMPTY_MAPPING:
        yield f"Next: describe these tables in {site.folder / MAPPING_FILE}, and inspect again."
        return
    labels = read_labels(site)
    with staged(site, say) as warehouse:
        yield _rows(warehouse)
        yield from _rejections(warehouse)
        yield from _kinds_of_stay(site, warehouse)
        codes, words = unread_codes(site, warehouse, labels), unread_words(warehouse)
        if words:
            yield _words(words)
        if codes:
            yield _codes(codes)
        yield _models(site, warehouse)
        seems_shifted = _most_start_in_future(warehouse)
    yield from _drafts(site, codes, [each for each in words if each.is_drafted])
    if seems_shifted:
        yield (
            "Most of the stays begin in the future, so no run would use them. If the dates have "
            "been shifted to\nde-identify them, set `shifted_dates = true` under [input] in "
            "wardcast.toml, and inspect again."
        )
    elif codes or words:
        yield "Next: inspect again, or run."
    else:
        yield "Every code is known. Next: wardcast run"


def _drafts(site: Site, codes: list[UnreadCode], words: list[UnreadWord]) -> Iterator[str]:
    if codes:
        write_codes_draft(site.folder / CODES_DRAFT, codes)
        guesses = sum(bool(each.guess) for each in codes)
        yield (
            f"Drafted {site.folder / CODES_DRAFT}, with a guess for {guesses:,} of "
            f"{len(codes):,} codes. No run reads it.\nCheck each guess and its unit, and copy the "
            "right lines, under the header, to codes.csv. Give the\nconcept `ignore` to a code "
            "that no model needs, or end with `*,ignore` for all the others."
        )
        unnamed = sum(each.code.isdigit() and not each.label for each in codes)
        if source_of(site).has_mapping and 2 * unnamed > len(codes):
            yield f"If a table says what these codes are, name it in {MAPPING_FILE} as [[labels]]."
    if words:
        write_words_draft(site.folder / WORDS_DRAFT, words)
        yield (
            f"Drafted {site.folder / WORDS_DRAFT}, with {len(words):,} words. No run reads it.\n"
            "Give each a meaning from its choices, and copy those lines, under the header, to "
            "words.csv."
        )


def _most_start_in_future(warehouse: Warehouse) -> bool:
    """Whether most stays start in the future. A few would only be bookings or typing errors."""
    return bool(
        warehouse.value("""
            select 2 * sum(row_count) filter (where reason = 'future_time') > sum(row_count)
            from {marts}.row_counts
            where table_name = 'admissions' and disposition in ('used', 'rejected')""")
    )


def _names_in_sql(site: Site) -> dict[InputTable, list[str]]:
    """Return each table's stored column names, if the site has SQL or lists columns for it."""
    with suppress(ConfigurationError):
        plan = read_plan(site)
        if plan.site_sql or any(each.columns for each in read_mapping(site).tables.values()):
            return {each: sql_names(each) for each in plan.tables}
    return {}


def _described(
    found: FoundTable, is_mapped: bool, names_in_sql: dict[InputTable, list[str]]
) -> str:
    name = found.name + (f" and {found.files - 1} more" if found.files > 1 else "")
    lines = [f"  {plain(name)}: " + (f"read as {found.table.name}" if found.table else "not read")]
    others = [heading for heading in found.headings if heading not in found.read]
    for title, headings in (
        ("read", found.read),
        ("not read" if found.read else "columns", others),
        ("named like tests, for `wide`", list(filter(guess, others)) if is_mapped else []),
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


def _rejections(warehouse: Warehouse) -> Iterator[str]:
    if rows := warehouse.execute("""
        select table_name, reason, sum(row_count) as rows, any_value(advice) as advice
        from {marts}.row_counts left join {staging}.rejection_advice using (reason)
        where disposition = 'rejected' group by all order by rows desc, table_name, reason"""):
        cells = [[r["table_name"], r["reason"], f"{r['rows']:,}", r["advice"]] for r in rows]
        yield table(cells, ["Rejected", "reason", "rows", "advice"])


def _kinds_of_stay(site: Site, warehouse: Warehouse) -> Iterator[str]:
    """Tabulate the kinds of visit that input.terms.admission can choose from."""
    if query := source_of(site).visit_kinds_sql:
        rows = warehouse.execute(f"{query} order by stays desc, kind limit 20")
        cells = [[f"{row['stays']:,}", f"{row['admissions']:,}", row["kind"]] for row in rows]
        yield table(cells, ["Visits", "admissions", "kind, for input.terms.admission"])


def _words(words: list[UnreadWord]) -> str:
    cells = [
        [
            each.word[:40],
            each.subject,
            textwrap.shorten(", ".join(each.places), 30, placeholder="…"),
            f"{each.rows:,}",
            each.reason,
            each.cure,
        ]
        for each in words[:_LINES_SHOWN]
    ]
    more = len(words) - len(cells)
    headers = ["Not understood", "as", "in", "rows", "reason", "map it in"]
    return table(cells, headers) + (f"\nand {more:,} rarer ones" if more else "")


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
        if place < _LINES_SHOWN or each.note
    ]
    headers = ["Unmapped code", "rows", "units", "median (5% to 95%)", "guess", ""]
    more = len(codes) - len(cells)
    return table(cells, headers) + (f"\nand {more:,} rarer codes, in the draft" if more else "")


def _models(site: Site, warehouse: Warehouse) -> str:
    lines = ["Models, with the codes mapped so far"]
    for each in readiness(site, warehouse):
        text = f"{each.model}: " + (
            f"lacks {', '.join(each.needs)}" if each.needs else "can be fed"
        )
        if each.could_use:
            text += f". A fit could also use {', '.join(each.could_use)}"
        lines.append(textwrap.fill(text, 100, initial_indent="  ", subsequent_indent=" " * 6))
    return "\n".join(lines)
