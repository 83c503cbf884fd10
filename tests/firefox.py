"""Headless Firefox, from the PATH. Playwright drives only its own build, so this speaks BiDi."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from tests.e2e.job.serving import wait_for

_FROM_CONDA = Path(__file__).parents[1] / ".firefox/bin/firefox"


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **parameters):
        self._socket.send(
            json.dumps({"id": next(self._ids), "method": method, "params": parameters})
        )
        answer = json.loads(self._socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def command(self, name, **parameters):
        """A command of the browsingContext module, such as navigate or print."""
        return self._send(f"browsingContext.{name}", context=self._context, **parameters)

    def evaluate(self, script):
        answer = self._send(
            "script.evaluate",
            expression=f"JSON.stringify({script})",
            target={"context": self._context},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])


@contextmanager
def firefox(profile):
    """Under remote control, Firefox turns off its own calls to its maker's servers."""
    program = shutil.which("firefox-esr") or shutil.which("firefox") or shutil.which(_FROM_CONDA)
    assert program, "Firefox is not on the PATH. `make programs` installs it."
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    announcement = profile / "WebDriverBiDiServer.json"
    with subprocess.Popen([program, *options], start_new_session=True) as process:
        try:
            port = json.loads(wait_for(announcement.read_text, seconds=120, pause=0.2))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as socket:
                yield Tab(socket)
        finally:
            # The profile is thrown away, so nothing is gained by waiting for an orderly exit.
            os.killpg(process.pid, signal.SIGKILL)
