"""What decides how stored rows are read. A change to it rebuilds every patient."""

from typing import Any

from orchestration.core.site import Site
from orchestration.ingest.history import withdrawn_files
from orchestration.ingest.layouts import layout_of
from orchestration.ingest.sources import source_of
from orchestration.ingest.tables import mapping_of, tables_of
from orchestration.warehouse import Warehouse


def source_variables(site: Site) -> dict[str, Any]:
    """What the source's dbt models are told of the site."""
    settings = site.settings.input
    prefix, plan = source_of(site).number_term_prefix, mapping_of(site)
    return {
        "input_tables": {table.name: table.counted_by for table in tables_of(site)},
        "mapping": plan.parts if plan else {},
        "missing_markers": plan.missing if plan else {},
        "terms": {
            meaning: [term if isinstance(term, str) else f"{prefix}{term}" for term in terms]
            for meaning, terms in settings.terms.items()
        },
    }


def source_identity(site: Site, warehouse: Warehouse) -> list[object]:
    settings = site.settings.input
    identity: list[object] = [
        settings.source,
        settings.shifted_dates,
        source_variables(site),
        withdrawn_files(warehouse),
        warehouse.value("select count(*) from {ledger}.erasures"),
    ]
    if plan := mapping_of(site):
        identity += [plan.site_sql, list(map(layout_of, plan.tables))]
        if not plan.is_incremental:
            # Nothing tells which patients a new row touches through the site's own joins.
            identity.append(warehouse.value("select count(*) from {ledger}.run_starts"))
    return identity
