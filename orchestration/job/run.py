"""One run of the job: load, build, check, score, analyse and publish, in that order."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from typing import Any

import pyarrow as pa
from filelock import BaseFileLock

from orchestration.errors import BlockedError, ConfigurationError, WardcastError
from orchestration.job.analyses import Warnings, record_analyses
from orchestration.job.dbt import DbtError, DbtProject, NodeResult, project_digest
from orchestration.job.failures import explained
from orchestration.ledger import runs
from orchestration.ledger.access import lock_site
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.ledger.schema import migrate
from orchestration.loading.codes import read_codes
from orchestration.loading.identity import source_identity
from orchestration.loading.load import LoadSummary, load_input
from orchestration.publishing.scores import score_admissions
from orchestration.quality.checking import Checked, check_run
from orchestration.quality.feeds import faults_as_text
from orchestration.quality.results import CheckResult, dbt_test_result, record_results
from orchestration.site import Site
from orchestration.times import now, shown, to_utc
from orchestration.warehouse import Warehouse, connect

STEPS = ("load", "build", "check", "score", "analyse", "publish")
LATEST = "latest"


@dataclass
class Run:
    site: Site
    say: Callable[[str], None]
    run_id: int | None = None
    as_of: datetime | None = None
    error: WardcastError | None = None
    steps_done: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    """Columns of `ledger.run_ends`."""

    _lock: BaseFileLock | None = None
    _published: runs.Publication | None = None
    _variables: dict[str, Any] = field(default_factory=dict)
    _judges_by_clock: bool = False
    _loaded: LoadSummary | None = None
    _checked: Checked | None = None

    def load(self, as_of: str | None, full_refresh: bool, dagster_run_id: str | None) -> None:
        with self._step("load") as warehouse:
            if self.run_id is None:
                self._begin(warehouse, as_of, full_refresh, dagster_run_id)
            self._loaded = load_input(self.site, warehouse, self._id, self.say)
            self.counts |= {
                "files_loaded": self._loaded.new_files,
                "rows_read": self._loaded.rows_read,
                "rows_stored": self._loaded.rows_stored,
            }

    def build(self) -> list[NodeResult]:
        """Returns every node's result, also when a test has blocked the run."""
        results: list[NodeResult] = []
        with suppress(BlockedError), self._step("build") as warehouse:
            arguments = ["build", "--exclude-resource-type", "unit_test"]
            # A change to a seed rebuilds everyone, so other runs can leave the seeds be.
            arguments += (
                ["--full-refresh"]
                if self._rebuilds_everyone
                else ["--exclude-resource-type", "seed"]
            )
            self.say("Building the marts")
            results = DbtProject(self.site).run(
                warehouse, arguments, self._variables, self._show_build_progress
            )
            for result in results:
                if result.status == "error":
                    raise DbtError(result.message)
            tests = [result for result in results if result.is_test and result.status != "skipped"]
            self._record(warehouse, "dbt", [dbt_test_result(test) for test in tests])
        return results

    def check(self) -> list[CheckResult]:
        """Returns every check's result, also when one has blocked the run."""
        with suppress(BlockedError), self._step("check") as warehouse:
            self.say("Checking the data")
            assert self._loaded
            checked = self._checked = check_run(
                warehouse,
                self._id,
                self._published,
                rebuilt=self._rebuilds_everyone,
                absent_tables=self._loaded.absent_tables,
                clock=self._variables["clock"] if self._judges_by_clock else None,
            )
            self.as_of, self.counts["census"] = checked.profile.as_of, checked.profile.census
            self._record(warehouse, "great_expectations", checked.results)
        return self._checked.results if self._checked else []

    def score(self) -> None:
        with self._step("score") as warehouse:
            assert self._checked
            self.counts |= score_admissions(warehouse, self._id, self._checked, self.say)

    def analyse(self) -> Warnings:
        with self._step("analyse") as warehouse:
            assert self.as_of
            self.say("Forecasting beds and monitoring the models")
            return record_analyses(warehouse, self._id, self.as_of)

    def publish(self) -> None:
        with self._step("publish") as warehouse:
            self._end(warehouse, "published")

    def close(self) -> None:
        """Record a run that did not publish, and free the site."""
        try:
            if self.run_id is not None and "publish" not in self.steps_done:
                # If this cannot be written either, the next run records the interruption.
                with suppress(Exception), connect(self.site) as warehouse:
                    is_blocked = isinstance(self.error, BlockedError)
                    self._end(warehouse, "blocked" if is_blocked else "failed")
        finally:
            if self._lock:
                self._lock.release()

    @property
    def _id(self) -> int:
        assert self.run_id is not None
        return self.run_id

    @property
    def _rebuilds_everyone(self) -> bool:
        return self._variables["published_load_id"] is None

    @contextmanager
    def _step(self, name: str) -> Iterator[Warehouse]:
        """Each step has its own connection, so that a retry outlives a database restart."""
        if self.steps_done != list(STEPS[: STEPS.index(name)]):
            self.error = self.error or WardcastError(
                f"The {name} step runs only after the earlier steps have passed in the same run. "
                "Launch the whole job, or use `wardcast run`."
            )
            raise self.error
        try:
            self._lock = self._lock or lock_site(self.site)
            with connect(self.site) as warehouse:
                yield warehouse
        except Exception as error:
            self.error = explained(error, name)
            raise self.error from None
        self.error = None
        self.steps_done.append(name)

    def _begin(
        self, warehouse: Warehouse, as_of: str | None, full_refresh: bool, dagster_id: str | None
    ) -> None:
        settings = self.site.settings
        migrate(warehouse)
        runs.close_interrupted_runs(warehouse)
        published = self._published = runs.last_publication(warehouse)
        clock = None if settings.input.shifted_dates else now()
        requested = None if as_of in (None, LATEST) else self._requested_time(str(as_of), clock)
        self._judges_by_clock = as_of is None
        codes = read_codes(self.site)
        feature_settings = {
            "timezone": settings.timezone,
            "population": settings.population,
            "laboratory_delay_minutes": settings.input.laboratory_delay_minutes,
            "code_lists": settings.code_lists,
        }
        fingerprint = _fingerprint(warehouse, feature_settings, codes)
        keeps_marts = bool(
            published
            and not full_refresh
            and runs.marts_can_be_kept(warehouse, published, fingerprint)
        )
        run_id = warehouse.value("select coalesce(max(run_id), 0) + 1 from {ledger}.run_starts")
        with warehouse.transaction():
            warehouse.insert(
                "{ledger}.run_starts",
                run_id=run_id,
                started_at=now(),
                dagster_run_id=dagster_id,
                fingerprint=fingerprint,
                rebuilds_everyone=not keeps_marts,
            )
            if not keeps_marts:
                _store_codes(warehouse, codes)
        self.run_id = run_id
        self._variables = feature_settings | {
            "run_id": run_id,
            "clock": clock,
            "requested_as_of": requested,
            "published_as_of": published.as_of if published else None,
            # A run's load has the run's number.
            "published_load_id": published.run_id if published and keeps_marts else None,
        }

    def _requested_time(self, text: str, clock: datetime | None) -> datetime:
        zone = self.site.settings.zone
        try:
            time = to_utc(datetime.fromisoformat(text), zone)
        except (ValueError, OverflowError):
            raise ConfigurationError(
                f'The as-of time "{text}" cannot be read. Use `latest`, or a time such as '
                '"2024-07-01 07:00".'
            ) from None
        if clock and time > clock:
            raise ConfigurationError(
                f"The as-of time {shown(time, zone)} is in the future. Choose an earlier one, or "
                "set input.shifted_dates in wardcast.toml if the data's dates are shifted."
            )
        if self._published and time < self._published.as_of:
            raise ConfigurationError(
                f"The as-of time cannot go back: the last run was published as of "
                f"{shown(self._published.as_of, zone)}. Choose that time or a later one."
            )
        return time

    def _show_build_progress(self, done: int, total: int) -> None:
        if done % 10 == 0:
            self.say(f"Building the marts: step {done} of {total}")

    def _record(self, warehouse: Warehouse, tool: str, results: list[CheckResult]) -> None:
        record_results(warehouse, self._id, tool, results)
        if blocking := [result.message for result in results if result.blocks]:
            raise BlockedError("The run was blocked. " + " ".join(blocking))

    def _end(self, warehouse: Warehouse, status: str) -> None:
        # A retry can come after the row was written, and the first row stands.
        if not warehouse.execute("select 1 from {ledger}.run_ends where run_id = :id", id=self._id):
            warehouse.insert(
                "{ledger}.run_ends",
                run_id=self._id,
                status=status,
                as_of=self.as_of,
                finished_at=now(),
                message=None if status == "published" else str(self.error or _STOPPED),
                faults=faults_as_text(self._checked.absent if self._checked else {}),
                quality_rules=self._checked.rules if self._checked else None,
                **self.counts,
            )
        refresh_reader_file(warehouse, with_marts="build" in self.steps_done)


_STOPPED = "The run was stopped before it published."


def _fingerprint(warehouse: Warehouse, feature_settings: dict[str, Any], codes: pa.Table) -> str:
    """Changes with anything but new input that could change a mart or a score."""
    parts = [
        version("wardcast"),
        project_digest(),
        source_identity(warehouse),
        feature_settings,
        codes.to_pylist(),
    ]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _store_codes(warehouse: Warehouse, codes: pa.Table) -> None:
    warehouse.execute(
        "create table if not exists {raw}.site_codes"
        " (code text, concept text, unit text, specimen text)"
    )
    warehouse.execute("delete from {raw}.site_codes")
    warehouse.append("{raw}.site_codes", codes)
