"""The daily job as an executor's processes make it, with one step failing after its work."""

from contextlib import ExitStack
from multiprocessing import parent_process
from pathlib import Path
from unittest import mock

import dagster as dg

from orchestration.defs.definitions import site_definitions
from orchestration.steps import publish, state

FAILING_STEP = "failing-step"


def job(folder, is_multiprocess):
    daily = site_definitions(folder).resolve_job_def("daily")
    if not is_multiprocess:
        return daily
    if parent_process():
        # Never undone, since this process runs one step and ends.
        failing(folder)
    forked = {"start_method": {"forkserver": {"preload_modules": [__name__]}}}
    return daily.with_executor_def(dg.multiprocess_executor.configured(forked))


def failing(folder):
    """Fail the step that the site's FAILING_STEP file names, just before it is recorded as done."""
    finish, end_run = state.RunState.finish, publish.end_run

    def fail_if(name):
        if Path(folder, FAILING_STEP).read_text() == name:
            raise OSError("no space left on device")

    def finish_or_fail(self, result=None, part=None):
        if not (part or "").endswith("begun"):
            fail_if(self._step)
        finish(self, result, part)

    def end_or_fail(*arguments, **columns):
        if columns["status"] == "published":
            fail_if("publish")
        end_run(*arguments, **columns)

    patches = ExitStack()
    patches.enter_context(mock.patch.object(state.RunState, "finish", finish_or_fail))
    patches.enter_context(mock.patch.object(publish, "end_run", end_or_fail))
    return patches
