"""The process that waits for `serve`'s next run, which comes on its standard input."""

import gc
import os
import signal
import sys
import sysconfig
import time
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Thread

import dagster as dg
from dagster._cli import cli

from orchestration.core.errors import WardcastError
from orchestration.core.memory import GC_THRESHOLDS
from orchestration.core.site import Site
from orchestration.defs.daemon import SITE_VARIABLE
from orchestration.defs.instance import process_lock
from orchestration.transform.dbt import DbtProject

_ROOT = Path(__file__).parents[2]


def main() -> None:
    gc.set_threshold(*GC_THRESHOLDS)
    installed_at = _installed_at()
    if not (line := " ".join(sys.argv[1:])):
        _warm_up()
        line = sys.stdin.read()
    if not line:
        return
    if _installed_at() != installed_at:
        # An upgrade came meanwhile, and its SQL must not meet the old Python.
        os.execv(sys.executable, [*sys.orig_argv, line])
    run_id, request = line.split(" ", 1)
    with dg.DagsterInstance.get() as instance, process_lock(instance, run_id):
        Thread(target=_stop_when_cancelled, args=[instance, run_id], daemon=True).start()
        cli.main(["api", "execute_run", request], standalone_mode=False)


def _warm_up() -> None:
    import_module("orchestration.defs.definitions")
    import_module("orchestration.steps.quality.validation")
    # The run itself reports a fault in the site's files.
    with suppress(WardcastError):
        DbtProject(Site.open(Path(os.environ[SITE_VARIABLE]))).parse()
    gc.freeze()


def _installed_at() -> float:
    own = (_ROOT / name for name in ("orchestration", "scoring", "dbt_project"))
    files = [path for folder in own for path in folder.rglob("*.*") if path.suffix != ".pyc"]
    return max(path.stat().st_ctime for path in (*files, Path(sysconfig.get_path("purelib"))))


def _stop_when_cancelled(instance: dg.DagsterInstance, run_id: str) -> None:
    # Dagster marks a run that has taken too long as failed, without waiting for it to stop.
    ending = ("CANCELING", "CANCELED", "FAILURE")
    while True:
        time.sleep(2)
        # Dagster's database may be restarting.
        with suppress(Exception):
            if (run := instance.get_run_by_id(run_id)) and run.status.name in ending:
                os.kill(os.getpid(), signal.SIGINT)
                return


if __name__ == "__main__":
    main()
