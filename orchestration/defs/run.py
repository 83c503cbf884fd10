"""One run of the job: load, build, check, score, analyse and publish, in that order."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime

from filelock import BaseFileLock

from orchestration.core.errors import BlockedError, DbtError, WardcastError
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.defs.spreading import spread
from orchestration.ingest.load import LoadSummary, load_input
from orchestration.ingest.withdrawal_list import apply_withdrawals, save_withdrawals
from orchestration.ledger import runs
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.ledger.schema import migrate
from orchestration.pages.reports.morning import write_morning_report
from orchestration.steps.access import lock_site
from orchestration.steps.analyse import Warnings, record_analyses
from orchestration.steps.erasures import finish_erasures
from orchestration.steps.plan import Plan, Timing, plan_run, run_timing
from orchestration.steps.quality.checking import Checked, check_run, import_checks_meanwhile
from orchestration.steps.quality.feeds import faults_as_text
from orchestration.steps.quality.results import CheckResult, dbt_test_result, record_results
from orchestration.steps.running import mark_running, mark_stopped
from orchestration.steps.scores.scores import Share, score_admissions, score_share
from orchestration.transform.dbt import DbtProject, NodeResult
from orchestration.warehouse import Warehouse, connect

STEPS = ("load", "build", "check", "score", "analyse", "publish")
_RUNS_BETWEEN_COMPACTIONS = 30


@dataclass
class Run:
    site: Site
    say: Callable[[str], None]
    run_id: int | None = None
    error: WardcastError | None = None
    steps_done: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    """Columns of `ledger.run_ends`."""

    _lock: BaseFileLock | None = None
    _timing: Timing | None = None
    _plan: Plan | None = None
    _loaded: LoadSummary | None = None
    _checked: Checked | None = None

    @property
    def as_of(self) -> datetime | None:
        return self._checked.profile.as_of if self._checked else None

    @property
    def notes(self) -> list[str]:
        return self._loaded.notes() if self._loaded else []

    def load(self, as_of: str | None, full_refresh: bool, dagster_run_id: str | None) -> None:
        with self._step("load") as warehouse:
            if self._timing is None:
                migrate(self.site, warehouse)
                # A wrong as-of time is a slip in the command, and no run to warn readers of.
                self._timing = run_timing(self.site, warehouse, as_of)
            if self.run_id is None:
                self.run_id = runs.start_run(warehouse, dagster_run_id)
                mark_running(self.site)
            finish_erasures(self.site, warehouse, self.say)
            apply_withdrawals(self.site, warehouse)
            self._plan = plan_run(self.site, warehouse, self._id, self._timing, full_refresh)
            self._loaded = load_input(self.site, warehouse, self._id, self.say)
            save_withdrawals(self.site, warehouse)
            # A load can show that stored rows are a forgotten patient's.
            if finish_erasures(self.site, warehouse, self.say):
                self._plan = plan_run(self.site, warehouse, self._id, self._timing, full_refresh)
            self.counts |= {
                "files_loaded": self._loaded.new_files,
                "rows_read": self._loaded.rows_read,
                "rows_stored": self._loaded.rows_stored,
            }

    def build(self) -> list[NodeResult]:
        """Returns every node's result, also when a test has blocked the run."""
        results: list[NodeResult] = []
        with suppress(BlockedError), self._step("build") as warehouse:
            assert self._plan
            arguments = ["build", "--exclude-resource-type", "unit_test"]
            # A change to a seed rebuilds everyone, so other runs can leave the seeds be.
            arguments += (
                ["--full-refresh"]
                if self._plan.rebuilds_everyone
                else ["--exclude-resource-type", "seed"]
            )
            self.say("Building the marts")
            import_checks_meanwhile()
            results = DbtProject(self.site).run(
                warehouse, arguments, self._plan.variables, self._show_build_progress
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
            assert self._loaded and self._timing and self._plan
            checked = self._checked = check_run(
                self.site,
                warehouse,
                self._id,
                self._timing.published,
                rebuilt=self._plan.rebuilds_everyone,
                absent_tables=self._loaded.absent_tables,
                clock=self._timing.fresh_at,
            )
            self.counts["census"] = checked.profile.census
            self._record(warehouse, "great_expectations", checked.results)
        return self._checked.results if self._checked else []

    def score(self) -> None:
        with self._step("score") as warehouse:

            def work(shares: list[Share]) -> None:
                if len(shares) > 1:
                    self.say(f"Scoring, in {len(shares)} workers")
                    spread(self.site, shares)
                elif shares:
                    score_share(self.site, warehouse, shares[0], self.say)

            assert self._checked
            self.counts |= score_admissions(self.site, warehouse, self._id, self._checked, work)

    def analyse(self) -> Warnings:
        with self._step("analyse") as warehouse:
            assert self.as_of and self._checked
            self.say("Forecasting beds and monitoring the models")
            return record_analyses(
                self.site, warehouse, self._id, self.as_of, self._checked.findings
            )

    def publish(self) -> None:
        with self._step("publish") as warehouse:
            self._end(warehouse, "published")
            if self._id % _RUNS_BETWEEN_COMPACTIONS == 0:
                self.say("Compacting the warehouse")
                with _after_recording():
                    warehouse.compact()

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
                if self.run_id is not None:
                    mark_stopped(self.site)
                self._lock.release()

    @property
    def _id(self) -> int:
        assert self.run_id is not None
        return self.run_id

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
                if self.run_id is not None:
                    runs.refuse_overtaken(warehouse, self.run_id)
                yield warehouse
        except Exception as error:
            self.error = explained(error, name)
            raise self.error from None
        self.error = None
        self.steps_done.append(name)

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
        with _after_recording():
            refresh_reader_file(self.site, warehouse, with_marts="build" in self.steps_done)
            write_morning_report(self.site)


@contextmanager
def _after_recording() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise explained(
            error, "publish", "after the run was recorded, so readers may not see it yet"
        ) from None


_STOPPED = "The run was stopped before it published."
