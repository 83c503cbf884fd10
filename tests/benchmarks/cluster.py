"""Trino: a first run, and what a daily run reads after one history and after ten times as much."""

from datetime import timedelta

from orchestration.synthetic import Hospital, write_codes, write_extract
from tests.benchmarks.harness import END, report, wardcast
from tests.sites import SiteUnderTest
from tests.trino_cluster import TrinoCluster

_BYTES = {"B": 1, "kB": 2**10, "MB": 2**20, "GB": 2**30}


def megabytes_read(statement):
    size = statement["queryStats"]["physicalInputDataSize"]
    number = size.rstrip("BkMG")
    return float(number) * _BYTES[size.removeprefix(number)] / 1e6


def first_and_daily_run(bench, cluster, admissions, days):
    """Return the two runs' seconds, and the daily run's statements."""
    folder = bench.new_folder("trino")
    site = SiteUnderTest.create(folder, cluster.new_warehouse(), "Europe/London")
    write_codes(site.site.codes_file)
    hospital, yesterday = Hospital(admissions, bench.seed, END, days=days), END - timedelta(days=1)
    write_extract(hospital, site.input, until=yesterday)
    first = wardcast(site, "run", "--as-of", "latest").seconds
    write_extract(hospital, site.input, since=yesterday, until=END)
    before = cluster.statements()
    daily = wardcast(site, "run", "--as-of", "latest").seconds
    return first, daily, [each for id, each in cluster.statements().items() if id not in before]


def trino_runs(bench, engine):
    if engine != bench.engines[0]:
        return
    small, middle, _ = bench.sizes
    cluster = TrinoCluster(remembered_minutes=15)
    try:
        runs = [
            first_and_daily_run(bench, cluster, size, 64 * size // small)
            for size in (middle, small)
        ]
    finally:
        cluster.remove()
    firsts, dailies, statements = zip(*runs, strict=True)
    sizes = f"{middle:,} / {small:,} admissions"
    report(f"trino, first run of {sizes}", *firsts)
    report(f"trino, daily run after {sizes}", *dailies)
    report("trino, its statements", *map(len, statements), unit="statements")
    read = (sum(map(megabytes_read, each)) for each in statements)
    report("trino, what they read", *read, 1.5, "MB")
