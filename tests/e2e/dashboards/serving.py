"""`wardcast dashboards` as a process of its own."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.e2e.dashboards.viewer import viewing


@contextmanager
def serving(site, superset_cache, variables=None):
    wardcast = [sys.executable, "-c", "from orchestration.cli import main; main()"]
    with subprocess.Popen(
        [*wardcast, "--site", site.folder, "dashboards", "--port", "0"],
        env=os.environ | (variables or {}) | {"WARDCAST_CACHE": str(superset_cache)},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            printed = "".join(server.stdout.readline() for _ in range(5))
            url = re.search(r"http://127\.0\.0\.1:\d+", printed)[0]
            password = (site.folder / "state/superset/password").read_text().strip()
            yield SimpleNamespace(site=site, url=url, password=password, printed=printed)
        finally:
            server.terminate()
    assert server.returncode == 0
    assert not (site.folder / "state/superset/home").exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))


@contextmanager
def stock_superset(browser, installation, home, bundle, database_password):
    """Another Superset, with none of wardcast's settings, as its administrator sees it."""
    shutil.copy(installation.empty_metadata, home)
    variables = installation.variables(home)
    del variables["SUPERSET_CONFIG_PATH"], variables["PYTHONPATH"]
    script = Path(__file__).with_name("other_superset.py")
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(
            [installation.python, script, bundle, database_password],
            env=variables,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        ) as server,
    ):
        try:
            url = next((line.strip() for line in server.stdout if line.startswith("http:")), None)
            assert url, (home / "log").read_text()[-3000:]
            with viewing(browser, url, "for a test") as viewer:
                yield viewer
        finally:
            server.terminate()
