"""Deleting old logs and reports. Nothing here touches the warehouse."""

import shutil
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
from dagster._core.storage.event_log import SqlEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

from orchestration.core.settings.sections import Days
from orchestration.core.site import SCRATCH_FOLDERS, Site
from orchestration.pages.reports.morning import REPORT_FILE

# A backlog is cleared over several runs, so that none is held up.
RUNS_AT_ONCE = 20
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
_MORNING_TITLES = (b"<title>Morning report", b"<title>SYNTHETIC DATA: Morning report")
_HEAD_BYTES = 1000
_ALL_PAGES_DAYS = 7


def prune(site: Site, instance: dg.DagsterInstance | None = None) -> None:
    """Call at the end of a run, with the Dagster instance that it ran in."""
    retention = site.settings.retention
    if before := _cutoff(retention.report_days):
        pages = [*site.folder.glob("data_docs/run-*.html"), *_saved_morning_reports(site, before)]
        for page in _older(pages, before):
            page.unlink()
        if len(site.settings.schedule.times) > 1:
            _thin_data_docs(site)
    if before := _cutoff(retention.log_days):
        _prune_caches(site, before)
        # Another deployment's instance holds runs that are not wardcast's to delete.
        if instance and not instance.is_ephemeral and _is_own(site, instance):
            _prune_dagster(instance, before)


def _thin_data_docs(site: Site) -> None:
    """Keep only each day's last page, once it is old. The ledger keeps every run's results."""
    pages = _older(site.folder.glob("data_docs/run-*.html"), time.time() - _ALL_PAGES_DAYS * 86400)
    last_of_day = {
        datetime.fromtimestamp(page.stat().st_mtime, site.settings.zone).date(): page
        for page in sorted(pages, key=lambda page: page.stat().st_mtime)
    }
    for page in set(pages) - set(last_of_day.values()):
        page.unlink()


def _is_own(site: Site, instance: dg.DagsterInstance) -> bool:
    return Path(instance.root_directory).resolve() == (site.state_folder / "dagster").resolve()


def _cutoff(days: Days) -> float | None:
    return time.time() - days * 86400 if isinstance(days, int) else None


def _older(paths: Iterable[Path], before: float) -> list[Path]:
    return [path for path in paths if path.lstat().st_mtime < before]


def _saved_morning_reports(site: Site, before: float) -> Iterator[Path]:
    """They are told by their title from the evidence for releases, which shares their folder."""
    current = site.folder / REPORT_FILE
    for path in _older(current.parent.rglob("*.htm*"), before):
        if path != current and path.is_file():
            with path.open("rb") as page:
                head = page.read(_HEAD_BYTES)
            if any(title in head for title in _MORNING_TITLES):
                yield path


def _prune_caches(site: Site, before: float) -> None:
    """Only the site's own: other sites may be using a shared cache."""
    old = _older(
        [*site.state_folder.glob("dbt/*/"), *site.state_folder.glob(SCRATCH_FOLDERS + "/")], before
    )
    if old:
        from orchestration.transform.dbt import DbtProject

        for folder in set(old) - {DbtProject(site).manifest_file().parent}:
            shutil.rmtree(folder)


def _prune_dagster(instance: dg.DagsterInstance, before: float) -> None:
    old = dg.RunsFilter(statuses=_FINISHED, updated_before=datetime.fromtimestamp(before, UTC))
    for run_id in instance.get_run_ids(old, limit=RUNS_AT_ONCE):
        instance.compute_log_manager.delete_logs(prefix=[run_id])
        _delete_check_results(instance, run_id)
        instance.delete_run(run_id)
        # On SQLite each run's events have a file of their own, which Dagster only empties.
        if path_of := getattr(instance.event_log_storage, "path_for_shard", None):
            for ending in ("", "-wal", "-shm"):
                Path(path_of(run_id) + ending).unlink(missing_ok=True)
    for trigger in instance.all_instigator_state():
        instance.purge_ticks(trigger.instigator_origin_id, trigger.selector_id, before)


def _delete_check_results(instance: dg.DagsterInstance, run_id: str) -> None:
    """Dagster leaves a deleted run's asset checks behind, and has no call to delete them."""
    if isinstance(storage := instance.event_log_storage, SqlEventLogStorage):
        checks = AssetCheckExecutionsTable
        with storage.index_transaction() as connection:
            connection.execute(checks.delete().where(checks.c.run_id == run_id))
