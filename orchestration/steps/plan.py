"""What a run is to do: its as-of time, and whom it rebuilds."""

from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from typing import Any

import pyarrow as pa

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.core.times import now, read_time, shown
from orchestration.ingest.history import withdrawn_files
from orchestration.ingest.site_tables import read_codes, read_words, store_site_tables
from orchestration.ingest.tables import REPLACEMENT_PREFIX, mapping_of
from orchestration.ledger import runs
from orchestration.ledger.rewinds import rewind_count
from orchestration.steps.state import Built, out_of_turn
from orchestration.transform.dbt import DbtProject, digest
from orchestration.transform.project import package_files
from orchestration.transform.variables import site_variables
from orchestration.warehouse import Warehouse

LATEST = "latest"


@dataclass(frozen=True)
class Timing:
    published: runs.Publication | None
    clock: datetime | None
    """None on a site with shifted dates."""
    requested: datetime | None
    fresh_at: datetime | None
    """When the feeds must be fresh; None means at the as-of time."""


@dataclass(frozen=True)
class Plan:
    rebuilds_everyone: bool
    variables: dict[str, Any]
    """For dbt."""
    inputs: str


def run_timing(site: Site, warehouse: Warehouse, as_of: str | None) -> Timing:
    settings = site.settings
    published, zone = runs.last_publication(warehouse), settings.zone
    clock = None if settings.input.shifted_dates else now()
    if as_of is None or as_of == LATEST:
        return Timing(published, clock, None, None if as_of else clock)
    time = read_time(as_of, zone, "The as-of time", LATEST)
    if clock and time > clock:
        raise ConfigurationError(
            f"The as-of time {shown(time, zone)} is in the future. Choose an earlier one, or "
            "set input.shifted_dates in wardcast.toml if the data's dates are shifted."
        )
    if published and time < published.as_of:
        raise ConfigurationError(
            "The as-of time cannot go back: the last run was published as of "
            f"{shown(published.as_of, zone)}. Choose that time or a later one. If it was a "
            "mistake, `wardcast rewind` takes it back."
        )
    return Timing(published, clock, time, None)


def plan_run(site: Site, warehouse: Warehouse, run_id: int, project: DbtProject) -> Plan:
    request = runs.read_request(warehouse, run_id)
    timing = run_timing(site, warehouse, request.as_of)
    published, codes, words = timing.published, read_codes(site), read_words(site)
    fingerprint = _fingerprint(site, warehouse, project, codes, words)
    keeps_marts = bool(
        published
        and not request.full_refresh
        and _own_sql_is_incremental(site, project)
        and runs.marts_can_be_kept(warehouse, published, fingerprint)
    )
    with warehouse.transaction():
        runs.record_plan(warehouse, run_id, fingerprint, rebuilds_everyone=not keeps_marts)
        if not keeps_marts:
            store_site_tables(warehouse, codes, words)
    variables = {
        "run_id": run_id,
        "clock": timing.clock,
        "requested_as_of": timing.requested,
        "published_as_of": published.as_of if published else None,
        # A run's load has the run's number.
        "published_load_id": published.run_id if published and keeps_marts else None,
    }
    return Plan(not keeps_marts, variables, digest(project.own_files, fingerprint))


def refuse_outdated_build(site: Site, warehouse: Warehouse, run_id: int, built: Built) -> None:
    """Settings, codes, dbt files, withdrawals and erasures can all change before a run resumes."""
    project = DbtProject(site)
    fingerprint = _fingerprint(site, warehouse, project, read_codes(site), read_words(site))
    if digest(project.own_files, fingerprint) != built.inputs:
        raise out_of_turn(run_id, "build")


def _fingerprint(site: Site, warehouse: Warehouse, project: DbtProject, *tables: pa.Table) -> str:
    """Return a digest of everything but new input that could change a mart or a score."""
    settings, mapping, upstream = site.settings.input, mapping_of(site), project.upstream_nodes
    paths = sorted(node["original_file_path"] for node in upstream.values())
    return digest(
        package_files() | {f"site/{path}": project.own_files[path] for path in paths},
        {id: node.get("config") for id, node in upstream.items()},
        version("wardcast"),
        [settings.source, settings.shifted_dates, site_variables(site)],
        [[table.counted_by, table.layout] for table in mapping.tables] if mapping else None,
        withdrawn_files(warehouse),
        warehouse.value("select count(*) from {ledger}.erasures"),
        rewind_count(warehouse),
        [table.to_pylist() for table in tables],
    )


def _own_sql_is_incremental(site: Site, project: DbtProject) -> bool:
    """Only the site can say that `_load_id` tells which patients its joins have changed."""
    mapping = mapping_of(site)
    parts = [part for each in mapping.parts.values() for part in each] if mapping else []
    if mapping and not mapping.is_incremental and any(part["model"] for part in parts):
        return False
    return all(
        node["config"]["meta"].get("incremental_sql")
        for node in project.upstream_nodes.values()
        if node["resource_type"] == "model" and node["name"].startswith(REPLACEMENT_PREFIX)
    )
