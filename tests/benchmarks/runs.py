"""Whole runs: first and daily, short and long stays, full extracts, and the public data sets."""

import json
import os
import shutil
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from orchestration.synthetic import write_extract
from orchestration.transform.dbt import DbtProject
from orchestration.warehouse import connect
from tests.benchmarks.harness import END, deliver_and_run, median_of, python, report, wardcast
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.wards import NORMAL

_READ_AS_TEXT = {
    "duckdb": """
import duckdb, sys
with duckdb.connect(sys.argv[1], config={"preserve_insertion_order": False}) as database:
    for number, path in enumerate(sys.argv[2:]):
        database.execute(f"create table t{number} as from read_csv(?, all_varchar = true)", [path])
""",
    "postgres": """
import psycopg, sys
with psycopg.connect(sys.argv[1], autocommit=True) as database:
    for number, path in enumerate(sys.argv[2:]):
        with open(path, "rb") as file:
            names = file.readline().decode().strip().split(",")
            database.execute(f"create table t{number} ({' text, '.join(names)} text)")
            with database.cursor().copy(f"copy t{number} from stdin (format csv)") as copy:
                while block := file.read(2**20):
                    copy.write(block)
""",
}
_TRIVIAL_BUILD = """
import sys
import dagster, dagster_dbt, great_expectations, pandas, pyarrow, scipy.stats
from dbt.cli.main import dbtRunner
folders = ["--project-dir", sys.argv[1], "--profiles-dir", sys.argv[1]]
assert dbtRunner().invoke(["build", *folders, "--no-send-anonymous-usage-stats"]).success
"""


def read_as_text(bench, engine, files):
    folder = bench.new_folder("text")
    target = bench.new_database() if engine == "postgres" else folder / "text.duckdb"
    timing = python(_READ_AS_TEXT[engine], target, *files)
    shutil.rmtree(folder)
    if engine == "postgres":
        bench.drop_database(target)
    return timing.seconds


def first_runs(bench, engine):
    timings = {}
    for size in bench.sizes:
        files = bench.extracts(size)[0]
        site, timings[size] = bench.first_run(engine, size)
        rows = site.value("select rows_stored from runs")
        assert rows == sum(path.read_bytes().count(b"\n") - 1 for path in files)
        limit = {"duckdb": 6, "postgres": 15}[engine] if size == bench.sizes[-1] else None
        report(
            f"{engine}, first run of {size:,} admissions ({rows:,} rows) / reading them as text",
            timings[size].seconds,
            read_as_text(bench, engine, files),
            limit,
        )
        report(f"{engine}, its peak memory / the target", timings[size].peak_gb, 4, 1, "GB")
    for smaller, larger in pairwise(bench.sizes):
        seconds = timings[larger].seconds, timings[smaller].seconds
        report(f"{engine}, first run of {larger:,} / {smaller:,}", *seconds, 1.2 * larger / smaller)
    if engine != bench.engines[0]:
        sites = (bench.first_run(each, bench.sizes[0])[0] for each in (bench.engines[0], engine))
        assert_same(*map(contents, sites))


def daily_runs(bench, engine):
    _, middle, large = bench.sizes
    long, short = bench.daily_runs(engine)
    sites = [bench.first_run(engine, size)[0] for size in (large, middle)]
    census = " and ".join(f"{site.value('select count(*) from ward_board'):,}" for site in sites)
    work = f"{engine}, daily run after {large:,} / {middle:,} admissions ({census} inpatients)"
    report(work, long, short, 1.2)
    project, models = _trivial_project(bench, engine, sites[1].site)
    python(_TRIVIAL_BUILD, project)
    trivial = median_of(3, lambda: python(_TRIVIAL_BUILD, project))
    limit = {"duckdb": 1.2, "postgres": 1.5}[engine]
    report(f"{engine}, daily run / imports and {models} trivial models", short, trivial, limit)


def _trivial_project(bench, engine, site):
    nodes = json.loads(DbtProject(site).manifest_file().read_bytes())["nodes"].values()
    models = [
        node["name"]
        for node in nodes
        if node["resource_type"] == "model" and node["config"]["materialized"] != "ephemeral"
    ]
    folder = bench.new_folder("trivial")
    (folder / "models").mkdir()
    for name in models:
        (folder / "models" / f"{name}.sql").write_text("select 1 as one")
    with connect(bench.new_site(engine, "trivial").site) as warehouse:
        output = {"schema": "trivial", **warehouse.dbt_target()}
    documents = {
        "profiles.yml": {"trivial": {"target": "site", "outputs": {"site": output}}},
        "dbt_project.yml": {
            "name": "trivial",
            "profile": "trivial",
            "models": {"+materialized": "table"},
        },
    }
    for name, document in documents.items():
        (folder / name).write_text(json.dumps(document))
    return folder, len(models)


def long_stays(bench, engine):
    seconds = []
    for days in (300, 30):
        site = bench.new_site(engine, f"stay-{days}", "UTC")
        times = pd.date_range(end=END.replace(tzinfo=None), periods=days * 1440, freq="min")
        stay = {"admission_id": "a", "patient_id": "p"}
        site.write("admissions.csv", [stay | {"admitted_at": times[0], "age": 70}])
        noise = np.random.default_rng(bench.seed).integers(-1, 2, len(times))
        for code, usual in NORMAL.items():
            values = usual if isinstance(usual, str) else usual + noise
            rows = pd.DataFrame({**stay, "code": code, "value": values, "observed_at": times})
            rows.to_csv(site.input / f"observations_{code}.csv", index=False)
        seconds.append(wardcast(site, "run", "--as-of", "latest").seconds)
        assert site.value("select count(news2) from marts.landmark_features") > days
    report(f"{engine}, a stay of 300 / 30 days, with vital signs every minute", *seconds, 12)


def full_extracts(bench, engine):
    """The same day as a full extract, and as its changes alone."""
    size = bench.sizes[1]
    site = bench.new_site(engine, "full")
    deliver_and_run(site, bench.extracts(size)[0])
    until = END - timedelta(days=2)
    files = write_extract(bench.hospital(size), bench.new_folder("full"), until=until)
    whole = deliver_and_run(site, files).seconds
    parts = bench.daily_runs(engine)[1] + read_as_text(bench, engine, files)
    stored = "select rows_stored from runs where run_id = 2"
    # A result that is corrected today comes with its earlier version, and both are stored.
    assert site.value(stored) < 1.05 * bench.first_run(engine, size)[0].value(stored)
    report(f"{engine}, full extract of {size:,} / reading it and a day's changes", whole, parts)


def real_sets(bench, engine):
    if not (public := os.environ.get("WARDCAST_PUBLIC_DATA")):
        print("WARDCAST_PUBLIC_DATA does not name the public data sets, so they are left out.")
        return
    for name, source in (("physionet2012", "native"), ("mimic_iv", "mimic-iv")):
        folder = Path(public, name).resolve()
        settings = {"path": str(folder), "source": source, "shifted_dates": source != "native"}
        site = bench.new_site(engine, name, "UTC", input=settings)
        site.site.codes_file.unlink()
        as_of = "2024-07-01 07:00" if source == "native" else "latest"
        seconds = wardcast(site, "run", "--as-of", as_of).seconds
        rows = site.value("select rows_read from runs")
        synthetic = bench.first_run(engine, bench.sizes[0])[1].seconds
        work = f"{engine}, first run of {name} ({rows:,} rows) / {bench.sizes[0]:,} admissions"
        report(work, seconds, synthetic)
