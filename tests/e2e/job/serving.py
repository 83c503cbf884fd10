"""Running `wardcast serve` as a real process."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from orchestration.core.errors import NothingYetError
from tests.e2e.job.wards import admission, day, observation

_PULSE_ALONE = {"heart_rate": 80}


def wait_for(condition, seconds=300, pause=1):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError, NothingYetError):
            if found := condition():
                return found
        time.sleep(pause)
    raise TimeoutError


def deliver_recent_patient(site, name="a", values=_PULSE_ALONE):
    recently = datetime.now(UTC) - timedelta(hours=1)
    site.deliver(
        admissions=[admission(name, admitted_at=day(0))],
        observations=[observation(name, *sign, recently.isoformat()) for sign in values.items()],
    )


@contextmanager
def serving(site, *options, **variables):
    command = [Path(sys.executable).with_name("wardcast"), "--site", site.folder, "serve"]
    with subprocess.Popen([*command, *map(str, options)], env=os.environ | variables) as server:
        try:
            yield server
        finally:
            server.terminate()


def kill_with_descendants(pid):
    """As a power cut would. Each is stopped first, so that none sees another die."""
    family = [pid]
    for member in family:
        with suppress(ProcessLookupError, FileNotFoundError):
            os.kill(member, signal.SIGSTOP)
            listed = subprocess.run(["pgrep", "-P", str(member)], capture_output=True)
            family += map(int, listed.stdout.split())
    for member in family:
        with suppress(ProcessLookupError):
            os.kill(member, signal.SIGKILL)
