"""Starting Dagster's web server and daemon for a site."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

from orchestration.errors import ConfigurationError, WardcastError
from orchestration.site import Site

SITE_VARIABLE = "WARDCAST_SITE"
QUEUE_TAG = "wardcast/queue"
_HOST = "127.0.0.1"
_INSTANCE = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},
    # Daily runs wait their turn, and so do fits, but a long fit does not hold up the daily job.
    "concurrency": {
        "runs": {
            "tag_concurrency_limits": [
                {"key": QUEUE_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}
            ]
        }
    },
    # A run whose process has died must not hold that turn for ever.
    "run_monitoring": {"enabled": True, "max_runtime_seconds": 12 * 3600},
}
_TARGET = ["--module-name", "orchestration.job.definitions", "--attribute", "served"]


def serve(site: Site, port: int) -> None:
    """Returns when told to stop. If either process dies, the other is stopped too."""
    from orchestration.job.dbt import DbtProject

    with socket.socket() as probe:
        if probe.connect_ex((_HOST, port)) == 0:
            raise ConfigurationError(f"Port {port} is in use. Choose another with --port.")
    home = site.state_folder / "dagster"
    home.mkdir(parents=True, exist_ok=True)
    (home / "dagster.yaml").write_text(json.dumps(_INSTANCE, indent=2), encoding="utf-8")
    # Parsed here once, so that the two processes do not both spend their start on it.
    DbtProject(site).manifest_file()
    environment = os.environ | {"DAGSTER_HOME": str(home), SITE_VARIABLE: str(site.folder)}
    commands = [
        ["dagster_webserver", "--host", _HOST, "--port", str(port), "--log-level", "warning"],
        ["dagster._daemon", "run", "--log-level", "warning"],
    ]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        for command in commands:
            process = stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-m", *command, *_TARGET],
                    env=environment,
                    cwd=home,
                    start_new_session=True,
                )
            )
            stack.callback(process.wait)
            stack.callback(process.send_signal, signal.SIGINT)
        try:
            os.wait()
        except KeyboardInterrupt:
            return
    raise WardcastError("Dagster stopped by itself. Its last messages are above.")
