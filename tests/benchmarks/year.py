"""A year of daily runs, and a fortnight of hourly ones, with the clock moved.

Each run is the Dagster job, with Dagster's state kept as under `serve`. The site is copied early
on. At the end the copy's next runs are timed in turn with the last ones, each in a process of its
own, so that the machine's own drift falls on both.
"""

import multiprocessing
import os
import shutil
import statistics
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from importlib import import_module

import time_machine

from orchestration.defs.definitions import site_definitions
from orchestration.defs.instance import open_instance
from orchestration.defs.names import JOB_NAME
from orchestration.ledger.reading import reading
from orchestration.pages.dashboards.datasets import dataset
from orchestration.pages.dashboards.definitions import read_dashboards
from orchestration.synthetic import Hospital, write_extract
from tests.benchmarks.harness import END, clocked, report
from tests.unit.scoring import invented_releases

# About 35 inpatients. The history before the first run is enough for a forecast.
ADMISSIONS_A_DAY, HISTORY_DAYS = 5, 100
COPIED_AFTER, COMPARED, RUNS_A_PROCESS = 9, 5, 10
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def in_own_process(work, *arguments):
    """Forked, to save the imports. This process must therefore open no database itself."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def _prepare(site, hospital, folder, times):
    site.promote(*(make() for make in (invented_releases.dynamic_48h, invented_releases.carm_n)))
    for number, (since, until) in enumerate(zip([None, *times], times, strict=False)):
        write_extract(hospital, folder / str(number), since=since, until=until)


def _run(site, extract, time):
    for file in extract.iterdir():
        os.utime(shutil.copy(file, site.input), (time.timestamp(),) * 2)
    home = site.site.state_folder / "dagster"
    home.mkdir(parents=True, exist_ok=True)
    with time_machine.travel(time + timedelta(minutes=5)), open_instance(home) as instance:
        job = site_definitions(site.folder).resolve_job_def(JOB_NAME)
        seconds, result = clocked(
            lambda: job.execute_in_process(QUIET, instance, raise_on_error=False)
        )
    # A blocked run is reported with the findings.
    assert result.success or site.value("select max_by(status, run_id) from runs") == "blocked"
    # Retention goes by the files' times, which follow the real clock.
    for page in site.folder.glob("data_docs/*.html"):
        if page.stat().st_mtime > END.timestamp() + 86400:
            os.utime(page, (time.timestamp(),) * 2)
    return seconds


def _run_each(site, extracts, times, numbers):
    return [_run(site, extracts / str(number), times[number]) for number in numbers]


def _findings(site):
    return site.rows(
        "select check_name, subject, count(*) as runs, min(run_id) as run, min(message) as text"
        " from quality_results where not passed group by check_name, subject"
    )


def _query_seconds(site):
    """Each of the dashboards' queries, for one patient where that is how it is used."""
    seconds = {}
    with reading(site.site) as reader:
        for dashboard in read_dashboards():
            for panel in (each for each in dashboard.panels if each.kind != "note"):
                query, values = f"select * from ({dataset(panel)['sql']}) as panel", {}
                if dashboard.slug == "patient-history" and '"Stay"' in query:
                    values = reader.rows(f'select max("Stay") as stay from ({query}) as every')[0]
                    query += ' where "Stay" = :stay'
                query += " limit 10000"
                seconds[f"{dashboard.title}: {panel.title}"] = min(
                    clocked(lambda query=query, values=values: reader.rows(query, **values))[0]
                    for _ in range(3)
                )
    return seconds


def _stored(folder):
    files = [path for path in folder.rglob("*") if path.is_file()] if folder.is_dir() else [folder]
    return sum(path.stat().st_size for path in files) / 1e6, len(files)


def replay(bench, name, step, runs, **schedule):
    times = [END - step * number for number in range(runs, -1, -1)]
    days = HISTORY_DAYS + (step * runs).days
    hospital = Hospital(ADMISSIONS_A_DAY * days, bench.seed, END, days=days)
    site, extracts = bench.new_site("duckdb", name, schedule=schedule), bench.new_folder(name)
    import_module("orchestration.steps.quality.validation")
    in_own_process(_prepare, site, hospital, extracts, times)

    def run(site, number):
        return in_own_process(_run, site, extracts / str(number), times[number])

    untimed = range(runs + 1 - COMPARED)
    for first in untimed[::RUNS_A_PROCESS]:
        numbers = untimed[first : first + RUNS_A_PROCESS]
        in_own_process(_run_each, site, extracts, times, numbers)
        if numbers[-1] == COPIED_AFTER:
            early = site.copy(bench.new_folder(name) / "early")
        print(f"{name}: run {numbers[-1]} of {runs}", flush=True)
    pairs = [
        (run(site, runs + 1 - COMPARED + number), run(early, COPIED_AFTER + 1 + number))
        for number in range(COMPARED)
    ]
    sizes = f"after {runs} runs / {COPIED_AFTER + COMPARED}"
    report(f"{name}, a run {sizes}", *map(statistics.median, zip(*pairs, strict=True)), 1.2)
    for part in ("warehouse.duckdb", "published", "data_docs", "reports", "state/dagster"):
        megabytes, files = zip(
            *(_stored(each.folder / part) for each in (site, early)), strict=True
        )
        report(f"{name}, {part} {sizes}", *megabytes, unit="MB")
        report(f"{name}, its files", *files, unit="files")
    late, first = (in_own_process(_query_seconds, each) for each in (site, early))
    report(f"{name}, the dashboards' queries {sizes}", sum(late.values()), sum(first.values()))
    for title in sorted(late, key=late.get)[-3:]:
        report(f"{name}, {title}", late[title], first[title])
    print(f"{name}, findings: {in_own_process(_findings, site) or 'none'}", flush=True)


def daily_year(bench, engine):
    if engine == "duckdb":
        replay(bench, "year", timedelta(days=1), 365)


def hourly_fortnight(bench, engine):
    if engine == "duckdb":
        replay(bench, "fortnight", timedelta(hours=1), 14 * 24, every_minutes=60)
