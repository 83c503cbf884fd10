"""The account of what became of every input row, and the checks of it."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter

from orchestration.core.site import Site
from orchestration.core.times import shown
from orchestration.ingest.sources import source_of
from orchestration.steps.quality.profile import Check, Measurement, RunProfile, check
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.feeds.checks import Category

_KEYS = ("missing_id", "conflicting_rows")
_REFERENCES = ("admission_not_found",)
_TIMES = ("future_time", "ends_before_start", "contradictory_outcome")
_NAMED_REASONS = _KEYS + _REFERENCES + _TIMES
# A handful of bad rows is a large share of a small table's day, and says nothing of its feed.
_FEW_ROWS = 10
_STAGED = """
    select table_name, disposition, reason, sum(row_count) as row_count
    from {marts}.row_counts group by table_name, disposition, reason"""
_NOT_STORED = "".join(
    f" union all select table_name, {fate}, sum({count}) from {{raw}}.files"
    f" group by table_name having sum({count}) > 0"
    for fate, count in {
        "'duplicate', 'unchanged'": "rows_read - rows_stored - rows_forgotten",
        "'not_needed', 'forgotten'": "rows_forgotten",
    }.items()
)


def record_row_accounts(site: Site, warehouse: Warehouse, run_id: int) -> None:
    """Count rows by the contract's tables and by the input's own, which may be the same."""
    is_native = source_of(site).is_contract
    contract = _STAGED + (_NOT_STORED if is_native else "")
    accounts = {
        "row_accounts": contract,
        "input_accounts": contract if is_native else "select * from {marts}.input_account",
    }
    with warehouse.transaction():
        for table, query in accounts.items():
            warehouse.execute(f"delete from {{ledger}}.{table} where run_id = :run", run=run_id)
            warehouse.execute(
                f"insert into {{ledger}}.{table} select :run, table_name, disposition, reason,"
                f" row_count from ({query}) as account",
                run=run_id,
            )


def commonest_rejections(run: RunProfile) -> str:
    rows = run.warehouse.execute(
        "select table_name, reason, row_count from {ledger}.row_accounts where run_id = :run"
        " and disposition = 'rejected' order by row_count desc, reason limit 3",
        run=run.run_id,
    )
    counts = ", ".join("{row_count:,} {table_name} for {reason}".format(**row) for row in rows)
    if any(row["reason"] == "future_time" for row in rows):
        return f"{counts} (if the dates are shifted, set input.shifted_dates in wardcast.toml)"
    return counts


@check("input", "completeness", "block", "rows")
def rows_accounted_for(run: RunProfile) -> Iterator[Measurement]:
    """In each table, rows in = used + duplicate + superseded + not needed + rejected."""
    # The rows that a site's own models add came from no file.
    differences = run.warehouse.execute(
        """
        select table_name, sum(row_count) as row_count from (
            select table_name, rows_read + rows_withdrawn as row_count from {raw}.files
            union all
            select table_name, -row_count from {ledger}.input_accounts where run_id = :run
        ) as both_sides
        where substr(table_name, 1, 6) != 'site__'
        group by table_name order by table_name
        """,
        run=run.run_id,
    )
    for row in differences:
        table, rows = row["table_name"], int(row["row_count"])
        yield Measurement(
            abs(rows),
            f"The account of {table} has {abs(rows):,} rows {'fewer' if rows > 0 else 'more'} than "
            "were read. Run again with --full-refresh. If that does not clear it, the raw table "
            "was changed outside wardcast: restore it.",
            subject=table,
            # Elsewhere the sum also rests on a site's own SQL, which may drop rows on purpose.
            severity=None if source_of(run.site).is_contract else "warn",
        )


@check("input", "conformance", "warn", "share of a table's rows")
def few_rows_rejected(run: RunProfile) -> Iterator[Measurement]:
    """Only a small share of each table's rows is set aside."""
    share = run.warehouse.value(
        "select sum(case when disposition = 'rejected' then row_count else 0 end)"
        " / cast(sum(row_count) as double precision) as share from {ledger}.row_accounts"
        " where run_id = :run and disposition in ('used', 'rejected')"
        " group by table_name order by share desc",
        run=run.run_id,
    )
    yield Measurement(
        share or 0,
        f"{share or 0:.0%} of one table's rows are set aside: {commonest_rejections(run)}. "
        "marts.rejected_rows gives each row and the cure.",
        highest=run.site.settings.checks.rejected_share_warning,
    )


def _total(rows: list[Row], column: str) -> int:
    return sum(row[column] for row in rows)


def _new_rejections(reasons: tuple[str, ...], run: RunProfile) -> Iterator[Measurement]:
    """With no `reasons`, count those that the other checks leave."""
    since, settings = run.published_as_of, run.site.settings
    when = f"since {shown(since, settings.zone)}" if since else "so far"
    limit = settings.checks.rejected_share_warning
    yield Measurement(0, "", highest=limit)
    for table, group in groupby(run.account, itemgetter("table_name")):
        rows = list(group)
        bad = [
            row
            for row in rows
            if row["disposition"] == "rejected"
            and (row["reason"] in reasons if reasons else row["reason"] not in _NAMED_REASONS)
        ]
        count = sum(max(row["added"], 0) for row in bad)
        if count < _FEW_ROWS:
            continue
        usual = _total(bad, "earlier") / max(_total(rows, "earlier"), 1)
        commonest = max(bad, key=itemgetter("added", "reason"))["reason"]
        yield Measurement(
            max(count / max(_total(rows, "added"), count) - usual, 0),
            f"{count:,} rows of {table} were set aside {when}, mostly for {commonest}. "
            "marts.rejected_rows gives each row and the cure.",
            highest=limit,
            subject=table,
            since=since,
        )


def _rejection_check(name: str, category: Category, rule: str, reasons: tuple[str, ...]) -> Check:
    description = f"In each table, about as many new rows as usual {rule}."
    unit, measure = "share of new rows, above the usual", partial(_new_rejections, reasons)
    return Check(name, "input", category, "warn", unit, description, measure)


ACCOUNT_CHECKS = (
    rows_accounted_for,
    few_rows_rejected,
    _rejection_check("keys_valid", "conformance", "have a whole key of their own", _KEYS),
    _rejection_check("references_found", "conformance", "name a known admission", _REFERENCES),
    _rejection_check("times_in_order", "plausibility", "have their times in order", _TIMES),
    _rejection_check("values_readable", "conformance", "have a usable code, unit and value", ()),
)
