"""Launching each run in a process that loaded the libraries while it waited."""

import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from threading import Lock, Thread
from typing import Any, Self

from dagster._core.launcher import LaunchRunContext, RunLauncher
from dagster._grpc.types import ExecuteRunArgs
from dagster._serdes import ConfigurableClass, ConfigurableClassData


class StandbyLauncher(RunLauncher[Any], ConfigurableClass):
    """A process serves one run, so nothing of that run is left for the next."""

    def __init__(self, inst_data: ConfigurableClassData | None = None) -> None:
        super().__init__()
        self._inst_data, self._lock = inst_data, Lock()
        self._standby: subprocess.Popen[str] | None = None

    @property
    def inst_data(self) -> ConfigurableClassData | None:
        return self._inst_data

    @classmethod
    def config_type(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData, config_value: Mapping[str, Any]
    ) -> Self:
        return cls(inst_data)

    def launch_run(self, context: LaunchRunContext) -> None:
        assert context.job_code_origin
        run_id = context.dagster_run.run_id
        request = ExecuteRunArgs(context.job_code_origin, run_id, self._instance.get_ref())
        with self._lock:
            process, self._standby = self._waiting_process(), None
        line = f"{run_id} {request.get_command_args()[-1]}"
        Thread(target=self._follow, args=[process, run_id, line], daemon=True).start()

    def terminate(self, run_id: str) -> bool:
        """The run's process watches for this mark, which another container can make too."""
        run = self._instance.get_run_by_id(run_id)
        if not run or run.is_finished:
            return False
        self._instance.report_run_canceling(run)
        return True

    def _waiting_process(self) -> subprocess.Popen[str]:
        if self._standby and self._standby.poll() is None:
            return self._standby
        # In its own session, a run goes on to its end when `serve` is stopped.
        return subprocess.Popen(
            [sys.executable, "-m", "orchestration.defs.standby"],
            stdin=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def _follow(self, process: subprocess.Popen[str], run_id: str, line: str) -> None:
        with suppress(BrokenPipeError):
            process.communicate(line)
        run = self._instance.get_run_by_id(run_id)
        if run and not run.is_finished:
            self._instance.report_run_failed(run, "The run's process ended unexpectedly.")
        # Only now, so that its imports do not slow the run.
        with self._lock:
            self._standby = self._waiting_process()
