"""Headless Firefox, from the PATH. Playwright drives only its own build, so this speaks BiDi."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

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
    with subprocess.Popen([program, *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "ws://" in line).split()[-1]
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Tab(socket)
        finally:
            process.terminate()
