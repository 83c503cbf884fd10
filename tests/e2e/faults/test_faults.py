"""Whatever stops a run, readers see one whole publication, and the next run recovers by itself."""

import errno
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psycopg
import pytest

from orchestration.core.errors import WardcastError
from tests.e2e.faults.processes import SERVER_DOWN, Job, polling, publication
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.stories import load_sequence
from tests.postgres_server import PostgresServer
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases

(FIRST_DAY, FIRST_TABLES), (AS_OF, TABLES) = load_sequence(1)[:2]
RELEASES = [invented_releases.dynamic_48h()]
STEPS = ["score", "publish", "promotion", "build", "load", "build", "check", "analyse"]
_RANDOM = random.Random(7)
POINTS = [(STEPS[number % len(STEPS)], round(_RANDOM.random(), 3)) for number in range(50)]
QUICK_POINTS = 3


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def published_site(folder, url):
    """One day is published, and the next has been delivered."""
    site = SiteUnderTest.create(folder, url)
    site.deliver(**FIRST_TABLES)
    site.run(FIRST_DAY)
    site.deliver(**TABLES)
    return site


@dataclass
class Undisturbed:
    start: SiteUnderTest
    before: tuple
    after: tuple
    contents: dict
    seconds: dict


@pytest.fixture(scope="module")
def undisturbed(new_warehouse, postgres, tmp_path_factory):
    start = published_site(tmp_path_factory.mktemp("start"), new_warehouse())
    site = start.copy(tmp_path_factory.mktemp("undisturbed") / "site", postgres)
    job = Job(site, RELEASES, AS_OF)
    assert job.finish() == "done"
    seconds = {step: end - began for (step, began), (_, end) in pairwise(job.heard.items())}
    before, after = publication(start), publication(site)
    assert all(old != new for old, new in zip(before, after, strict=True))
    return Undisturbed(start, before, after, contents(site), seconds)


@pytest.fixture
def site(undisturbed, postgres, tmp_path):
    return undisturbed.start.copy(tmp_path / "site", postgres)


@contextmanager
def recovering(site, undisturbed, excused=()):
    """Around a fault. Then whoever was promoting does so again if need be, and the job runs."""
    with polling(site, excused) as seen:
        yield
        seen.add(publication(site))
        try:
            site.promote(*RELEASES)
        except WardcastError as error:
            assert "is already in use" in str(error)
        site.run(AS_OF)
    assert undisturbed.before in seen
    assert seen <= {undisturbed.before, undisturbed.after}
    assert publication(site) == undisturbed.after
    assert_same(contents(site), undisturbed.contents)


@pytest.mark.parametrize(
    ("step", "share"), [*POINTS[:QUICK_POINTS], *(slow(*point) for point in POINTS[QUICK_POINTS:])]
)
def test_a_killed_process(site, undisturbed, step, share):
    with recovering(site, undisturbed):
        job = Job(site, RELEASES, AS_OF)
        job.wait_for(step)
        time.sleep(share * undisturbed.seconds[step])
        job.process.kill()
        job.finish()
        # On a busy machine, a kill that is meant for the last moments may come too late.
        assert job.process.exitcode == -signal.SIGKILL or step in ("analyse", "publish")


@pytest.mark.parametrize("step", ["build", *map(slow, ["load", "check", "score", "publish"])])
def test_a_database_that_crashes_and_restarts(site, undisturbed, engine, postgres, step):
    if engine == "duckdb":
        pytest.skip("DuckDB lives in the job's process, so it restarts only when that is killed")
    with recovering(site, undisturbed, excused=(*SERVER_DOWN, psycopg.OperationalError)):
        job = Job(site, RELEASES, AS_OF)
        job.wait_for(step)
        time.sleep(undisturbed.seconds[step] / 3)
        postgres.stop("immediate")
        postgres.start()
        said = job.finish()
        assert said == "done" or "again" in said or "Check that the server is up" in said
        assert step != "build" or said != "done"


@pytest.mark.parametrize("shares_the_folder", [True, slow(False)])
def test_two_runs_at_once(site, undisturbed, engine, shares_the_folder, tmp_path):
    if engine == "duckdb" and not shares_the_folder:
        pytest.skip("a copy of a DuckDB site has a warehouse of its own")
    other = site
    if not shares_the_folder:
        other = SiteUnderTest(Path(shutil.copytree(site.folder, tmp_path / "copy")))
    with recovering(site, undisturbed):
        first = Job(site, RELEASES, AS_OF)
        first.wait_for("build")
        second = Job(other, [], AS_OF)
        said = sorted([first.finish(), second.finish()])
        assert said[1] == "done"
        assert "Another" in said[0] or not shares_the_folder


@pytest.fixture
def small_disk():
    folder = Path(tempfile.mkdtemp(prefix="wardcast-disk-"))
    command = ["mount", "-t", "tmpfs", "-o", "size=300m,mode=777", "wardcast", folder]
    if subprocess.run(command, capture_output=True).returncode:
        folder.rmdir()
        pytest.skip("this account cannot mount a small file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)
    folder.rmdir()


def fill(disk):
    ballast = disk / "ballast"
    with ballast.open("wb", buffering=0) as file, pytest.raises(OSError) as full:
        while True:
            file.write(bytes(2**20))
    assert full.value.errno == errno.ENOSPC
    return ballast


@pytest.mark.parametrize("step", [*map(slow, ["load", "build", "score"]), "publish"])
def test_a_full_disk(undisturbed, engine, small_disk, step):
    """The disk holds the site and, on PostgreSQL, the server's files too."""
    server = PostgresServer(inside=small_disk) if engine == "postgres" else None
    try:
        if server:
            site = published_site(small_disk / "site", server.new_database())
        else:
            site = undisturbed.start.copy(small_disk / "site")
        with recovering(site, undisturbed):
            job = Job(site, RELEASES, AS_OF)
            job.wait_for(step)
            os.kill(job.process.pid, signal.SIGSTOP)
            ballast = fill(small_disk)
            os.kill(job.process.pid, signal.SIGCONT)
            said = job.finish()
            # Readers need no room on the disk.
            assert publication(site) in (undisturbed.before, undisturbed.after)
            ballast.unlink()
            assert "Free some disk space" in said
    finally:
        if server:
            server.remove()
