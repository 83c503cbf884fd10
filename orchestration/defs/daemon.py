"""Starting Dagster's web server and daemon for a site, and watching over the site meanwhile."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from orchestration.admin.alerts.watching import watch
from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.site import Site

SITE_VARIABLE = "WARDCAST_SITE"
_WATCH_SECONDS = 60
_OPTIONS = [
    *("--log-level", "warning"),
    *("--module-name", "orchestration.defs.definitions", "--attribute", "served"),
]


def serve(site: Site, address: tuple[str, int] | None, with_daemon: bool) -> None:
    """Returns when told to stop. If either process dies, the other is stopped too.

    `address` is the web server's, or None for no web server.
    """
    home = site.state_folder / "dagster"
    home.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {"DAGSTER_HOME": str(home), SITE_VARIABLE: str(site.folder)}
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        commands = [_web_server(*address)] if address else []
        if with_daemon:
            try:
                stack.enter_context(FileLock(home / "daemon.lock", timeout=0))
            except Timeout:
                raise WardcastError("This site's schedule is already being served.") from None
            commands.append(["dagster._daemon", "run"])
            # First, so that alerts go out even if Dagster can never start.
            watch(site.folder)
        _prepare(site, with_daemon)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        processes = []
        for command in commands:
            process = subprocess.Popen(
                [sys.executable, "-m", *command, *_OPTIONS],
                env=environment,
                cwd=home,
                start_new_session=True,
            )
            stack.callback(process.wait)
            stack.callback(process.send_signal, signal.SIGINT)
            processes.append(process)
        while _outlast(processes, _WATCH_SECONDS):
            if with_daemon:
                # Not left to a sensor, which stops with Dagster's database or a wrong setting.
                watch(site.folder)
        raise WardcastError("Dagster stopped by itself. Its last messages are above.")


def _web_server(host: str, port: int) -> list[str]:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise ConfigurationError(
            f"Port {port} on {host} is in use, or cannot be used: "
            f"{os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None
    return ["dagster_webserver", "--host", host, "--port", str(port)]


def _prepare(site: Site, with_daemon: bool) -> None:
    """What the processes share is made here once, so that they do not race to make it."""
    from orchestration.defs.instance import fail_abandoned_runs, open_instance
    from orchestration.transform.dbt import DbtProject

    with open_instance(site.state_folder / "dagster") as instance:
        if with_daemon:
            fail_abandoned_runs(instance)
    DbtProject(site).manifest_file()


def _outlast(processes: list[subprocess.Popen[bytes]], seconds: int) -> bool:
    for _ in range(seconds):
        if any(process.poll() is not None for process in processes):
            return False
        time.sleep(1)
    return True
