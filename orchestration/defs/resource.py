"""The Dagster resource through which assets reach a site, its lock and the run in progress."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dagster as dg

from orchestration.admin.retention import prune
from orchestration.core import errors
from orchestration.core.errors import (
    NothingYetError,
    PublishedError,
    TransientError,
    WardcastError,
)
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.defs.names import Namespace
from orchestration.ledger.runs import Request, newest_run
from orchestration.ledger.schema import migrate
from orchestration.steps.access import lock_site
from orchestration.steps.load import start
from orchestration.steps.publish import record_failure
from orchestration.steps.running import marked_running
from orchestration.steps.state import Say
from orchestration.warehouse import connect

RETRIES_TAG = "wardcast/retries"
ERROR_KIND = "error_kind"
Context = dg.OpExecutionContext | dg.AssetExecutionContext | dg.AssetCheckExecutionContext


class SiteSession:
    """Lasts as long as a process of the executor: a whole run, or a single step of it."""

    def __init__(self, site: Site, say: Say, stack: ExitStack) -> None:
        self.site, self.say, self._stack = site, say, stack
        self._is_locked = False
        self._run_id: int | None = None

    @contextmanager
    def step(
        self, context: Context, request: Request | None = None, *, is_shared: bool = False
    ) -> Iterator[int]:
        """Give the id of the run to work on, and turn a failure into Dagster's own.

        A `request` starts a new run. A step of a published run has nothing to do, and passes.
        """
        run_id, failure = None, None
        try:
            if not self._is_locked:
                self._stack.enter_context(lock_site(self.site, is_shared=is_shared))
                self._is_locked = True
            if not self._run_id:
                self._run_id = self._find_run(context, request, not is_shared)
                self._stack.enter_context(marked_running(self.site))
            run_id = self._run_id
            with suppress(PublishedError):
                yield run_id
            return
        except Exception as error:
            failure = explained(error, context.op_execution_context.op.name)
        except BaseException:
            if run_id:
                record_failure(self.site, run_id, None)
            raise
        schedule = self.site.settings.schedule
        retries = int(context.run.tags.get(RETRIES_TAG, schedule.retries))
        if isinstance(failure, TransientError) and context.retry_number < retries:
            raise dg.RetryRequested(retries, schedule.retry_wait_seconds) from failure
        if run_id:
            record_failure(self.site, run_id, failure)
        raise dg.Failure(str(failure), {ERROR_KIND: _kind(failure)}, allow_retries=False) from None

    def unlock(self) -> None:
        """Free the site, until the next step."""
        self._stack.close()
        self._is_locked, self._run_id = False, None

    def _find_run(self, context: Context, request: Request | None, is_only_writer: bool) -> int:
        """The run that this Dagster run or one that it resumes began, or else the newest."""
        if request:
            return start(self.site, request, context.run.run_id)
        with connect(self.site, is_only_writer=is_only_writer) as warehouse:
            if is_only_writer:
                migrate(self.site, warehouse)
            attempt: dg.DagsterRun | None = context.run
            while attempt:
                if run_id := warehouse.value(
                    "select max(run_id) from {ledger}.run_starts where dagster_run_id = :id",
                    id=attempt.run_id,
                ):
                    return run_id
                attempt = context.instance.get_run_by_id(attempt.parent_run_id or "")
            if run_id := newest_run(warehouse):
                return run_id
        raise NothingYetError


def session_of(context: Context, names: Namespace) -> SiteSession:
    return getattr(context.resources, names.resource)


def error_of(event: dg.DagsterEvent) -> WardcastError | None:
    """Return the error of a step that `SiteSession.step` failed, perhaps in another process."""
    failure = event.step_failure_data.user_failure_data
    if failure and ERROR_KIND in failure.metadata:
        return getattr(errors, str(failure.metadata[ERROR_KIND].value))(failure.description)
    return None


def _kind(error: WardcastError) -> str:
    """The nearest class in `core.errors`, from which another process can make the error again."""
    return next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__).__name__


def site_resource(folder: Path, say: Callable[[str], None] | None) -> dg.ResourceDefinition:
    """Progress goes to `say`, or else to Dagster's log."""

    @dg.resource(description="A wardcast site. Each run reads its settings afresh.")
    def session(context: dg.InitResourceContext) -> Iterator[SiteSession]:
        assert context.log
        site, tell = Site.open(folder), say or context.log.info
        with ExitStack() as stack:
            # Whatever a step writes may hold patient data, and Dagster keeps the umask it is given.
            stack.callback(os.umask, os.umask(0o077))
            yield SiteSession(site, tell, stack.enter_context(ExitStack()))
            try:
                prune(site, context.instance)
            except OSError as error:
                tell(f"Warning: old logs and reports were not deleted: {error.strerror}.")

    return session
