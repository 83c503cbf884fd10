"""What the job's benchmarks share: extracts, sites, and the timing of whole commands."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from orchestration.synthetic import Hospital, write_codes, write_extract
from tests.postgres_server import PostgresServer
from tests.sites import SiteUnderTest

END = datetime(2026, 6, 1, 6, tzinfo=UTC)
DAILY_RUNS = 3
WARDCAST = Path(sys.executable).with_name("wardcast")
# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = (
    "import resource, subprocess, sys, time; began = time.perf_counter();"
    "status = subprocess.call(sys.argv[1:], stdout=sys.stderr);"
    "print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss);"
    "sys.exit(status)"
)


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gb: float


def timed(*command):
    """Runs a command to its end. The memory is its own, without a database server's."""
    # What an earlier command left to be written is no part of this one.
    os.sync()
    ended = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, command)], capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr[-2000:]
    seconds, kilobytes = ended.stdout.split()
    return Timing(float(seconds), int(kilobytes) * 1024 / 1e9)


def python(script, *arguments):
    return timed(sys.executable, "-c", script, *arguments)


def wardcast(site, *arguments):
    return timed(WARDCAST, "--site", site.folder, *arguments)


def median_of(repeats, measure):
    return statistics.median(measure().seconds for _ in range(repeats))


def medians_in_turn(*timings):
    """Takes one from each lazy series in turn, so that the machine's own drift falls on all."""
    return [statistics.median(each) for each in zip(*zip(*timings, strict=True), strict=True)]


def clocked(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def report(work, ours, theirs, limit=None, unit="s"):
    """`limit` is the highest ratio that meets the target."""
    ratio = ours / theirs
    verdict = f" (limit {limit:.3g}: {'met' if ratio <= limit else 'MISSED'})" if limit else ""
    print(f"{work}: {ours:.3g} {unit} / {theirs:.3g} {unit} = {ratio:.3g}{verdict}", flush=True)


class Bench:
    """Builds each extract and site once, however many measures use it."""

    def __init__(self, folder, seed, sizes, engines, sources=()):
        self.folder, self.seed, self.sizes, self.engines = folder, seed, sizes, engines
        self.sources, self._server = sources, None
        self.extracts = cache(self._extracts)
        self.first_run = cache(self._first_run)
        self.daily_runs = cache(self._daily_runs)

    def close(self):
        if self._server:
            self._server.remove()

    def new_folder(self, name):
        return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))

    def new_database(self):
        self._server = self._server or PostgresServer(durable=True)
        return self._server.new_database()

    def drop_database(self, url):
        self._server.drop(url.rpartition("/")[2])

    def new_site(self, engine, name, timezone="Europe/London", **sections):
        url = self.new_database() if engine == "postgres" else None
        site = SiteUnderTest.create(self.new_folder(f"{engine}-{name}"), url, timezone, **sections)
        write_codes(site.site.codes_file)
        return site

    def remove(self, site):
        """Free the disk of a site that no other measure uses."""
        for name in site.databases():
            self._server.drop(name)
        shutil.rmtree(site.folder)

    def hospital(self, admissions):
        """From 10,000 admissions up there are about 1,000 inpatients, and only history grows."""
        return Hospital(admissions, self.seed, END, days=max(64, admissions * 64 // 10_000))

    def _extracts(self, admissions):
        """A history, and then some days' changes."""
        folder, hospital = self.new_folder(f"extract-{admissions}"), self.hospital(admissions)
        times = [END - timedelta(days=days) for days in range(DAILY_RUNS, -1, -1)]
        return [
            write_extract(hospital, folder, since=since, until=until)
            for since, until in zip([None, *times], times, strict=False)
        ]

    def _first_run(self, engine, admissions):
        site = self.new_site(engine, admissions)
        return site, deliver_and_run(site, self.extracts(admissions)[0])

    def _daily_runs(self, engine):
        """The median of the days' runs, after the largest history and after the middle one."""
        return medians_in_turn(*(self._days(engine, size) for size in self.sizes[:0:-1]))

    def _days(self, engine, admissions):
        site, _ = self.first_run(engine, admissions)
        return (deliver_and_run(site, files).seconds for files in self.extracts(admissions)[1:])


def deliver_and_run(site, files):
    for file in files:
        shutil.copy2(file, site.input)
    return wardcast(site, "run", "--as-of", "latest")
