"""The raw tables, whose one step starts a run and loads the input."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from orchestration.core.site import Site
from orchestration.defs.metadata import ROW_COUNT, Metadata, ui_metadata
from orchestration.defs.names import Namespace
from orchestration.defs.resource import session_of
from orchestration.ingest.site_tables import read_codes, read_words
from orchestration.ingest.tables import tables_of
from orchestration.ledger.runs import Request
from orchestration.steps import load
from orchestration.warehouse import Warehouse


class RunRequest(dg.Config):
    as_of: str | None = None
    full_refresh: bool = False


def assets(site: Site, names: Namespace, upstream: Sequence[dg.AssetKey]) -> dg.AssetsDefinition:
    descriptions = {
        "files": "Each file or database reading that has been loaded, with its counts of rows.",
        "repeats": "The stored lines that a later file brought again.",
        "site_codes": "The site's codes.csv: its local codes, and the concepts that they mean.",
        "site_words": "The site's words.csv: its local words, and the values that they mean.",
    } | {
        table.raw_name: f"Every version of each row of {table.name}, as text, with its load."
        for table in tables_of(site)
    }

    @dg.multi_asset(
        name=names.name("load"),
        specs=[
            dg.AssetSpec(
                names.key("raw", name),
                deps=upstream,
                description=text,
                group_name=names.name("raw"),
            )
            for name, text in descriptions.items()
        ],
        # A load is all or nothing, so it reads every table whichever are chosen.
        can_subset=True,
        required_resource_keys={names.resource},
    )
    def raw_tables(context: dg.AssetExecutionContext, config: RunRequest) -> Iterator[Any]:
        session = session_of(context, names)
        with session.step(context, Request(config.as_of, config.full_refresh)) as run_id:
            notes = load.load(session.site, run_id, session.say)
        counts = ui_metadata(
            context, session.site, lambda warehouse: _counts(session.site, warehouse, run_id)
        )
        counts["files"] |= {"run_id": run_id, "notes": "\n".join(notes)}
        for key in context.selected_asset_keys:
            yield dg.MaterializeResult(asset_key=key, metadata=counts[key.path[-1]])

    return raw_tables


def _counts(site: Site, warehouse: Warehouse, run_id: int) -> Metadata:
    rows = warehouse.execute(
        "select table_name, count(*) as files, sum(rows_stored + rows_withdrawn) as stored,"
        " sum(case when load_id = :run then rows_stored + rows_withdrawn else 0 end) as added"
        " from {raw}.files group by table_name",
        run=run_id,
    )
    loaded = {row["table_name"]: row for row in rows}
    counts = {
        "files": {ROW_COUNT: sum(row["files"] for row in rows)},
        "site_codes": {ROW_COUNT: len(read_codes(site))},
        "site_words": {ROW_COUNT: len(read_words(site))},
    }
    for table in tables_of(site):
        row = loaded.get(table.name, {"stored": 0, "added": 0})
        counts[table.raw_name] = {ROW_COUNT: int(row["stored"]), "rows_of_run": int(row["added"])}
    return counts
