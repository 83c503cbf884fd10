"""Who can read a site's files. test_privacy.py covers those of the daily commands."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from orchestration.defs.daemon import SITE_VARIABLE
from orchestration.defs.definitions import served
from tests.e2e.access.planted import WARDCAST, lax_umask, open_to_others
from tests.postgres_server import free_port
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases

GUIDE = Path(__file__).parents[3] / "docs" / "access.md"
# The libraries may lie where only root can read, so it gives up root after importing them.
AS_ANOTHER_ACCOUNT = """
import os, pwd, duckdb
nobody = pwd.getpwnam("nobody")
os.setgroups([]); os.setgid(nobody.pw_gid); os.setuid(nobody.pw_uid)
print(*(os.access(name, os.R_OK) for name in ("site/warehouse.duckdb", "site/wardcast.toml")))
print(os.access("site/published/wardcast.duckdb", os.W_OK))
reader = duckdb.connect("site/published/wardcast.duckdb", read_only=True)
print(*reader.execute("select count(*) from reporting.releases").fetchone())
"""


@pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("setfacl"), reason="needs root, and setfacl"
)
def test_the_guide_opens_later_publications_and_nothing_else_to_another_account(tmp_path):
    commands = re.search(r"```sh\n(setfacl.*?)```", GUIDE.read_text(), re.DOTALL)[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)

        def read():
            command = [sys.executable, "-c", AS_ANOTHER_ACCOUNT]
            return subprocess.run(
                command, cwd=folder, capture_output=True, text=True
            ).stdout.split()

        def publish(release):
            (tmp_path / "release.json").write_text(release.to_json())
            site = SiteUnderTest(folder / "site")
            assert site.cli("releases", "import", tmp_path / "release.json").status == 0

        options = ["--input", tmp_path, "--timezone", "UTC", "--population", "covid"]
        subprocess.run([WARDCAST, "init", folder / "site", *options], check=True)
        publish(invented_releases.carm_n())
        assert read() == ["False"] * 3
        subprocess.run(["sh", "-ec", commands.replace(":bi:", ":nobody:")], cwd=folder, check=True)
        with lax_umask():
            publish(invented_releases.carm_nb())
        assert read() == ["False"] * 3 + ["3"]


@pytest.mark.slow
def test_demo_inspect_and_serve_leave_nothing_open_under_a_lax_umask(tmp_path, monkeypatch):
    # Without a shared cache, dbt's parsed project is among the site's files.
    monkeypatch.delenv("WARDCAST_CACHE")
    site = SiteUnderTest(tmp_path / "demo")
    for arguments in (["demo", site.folder, "--admissions", "50", "--days", "1"], ["inspect"]):
        with lax_umask():
            outcome = site.cli(*arguments)
        assert outcome.status == 0, outcome.err
    site.edit_settings("settle_seconds = 120", "settle_seconds = 1")
    command = [WARDCAST, "--site", site.folder, "serve", "--port", str(free_port())]
    with subprocess.Popen(command, umask=0) as server:
        try:
            deadline = time.monotonic() + 600
            while site.value("select count(*) from runs") < 3:
                assert time.monotonic() < deadline, "the sensor started no run"
                time.sleep(2)
        finally:
            server.send_signal(signal.SIGTERM)
    assert list(site.folder.glob("state/dagster/storage/*/compute_logs/*"))
    assert open_to_others(site.folder) == []


@pytest.mark.skipif(not shutil.which("setfacl"), reason="needs setfacl")
def test_a_new_site_is_closed_even_where_its_parent_shares_everything(tmp_path):
    subprocess.run(["setfacl", "--modify", "default:other::rwx", tmp_path], check=True)
    assert SiteUnderTest.create(tmp_path / "site", None).folder.stat().st_mode & 0o077 == 0


def test_dagster_started_by_hand_writes_private_files(tmp_path, monkeypatch):
    monkeypatch.setenv(SITE_VARIABLE, str(SiteUnderTest.create(tmp_path, None).folder))
    with lax_umask():
        served()
        assert os.umask(0) == 0o077
