"""What keeping forgotten patients out adds to a load on DuckDB, and what an erasure takes.

Run from the repository's root: python -m tests.benchmarks.erasure
"""

import tempfile
import time
from pathlib import Path

import duckdb

from orchestration.admin.forgetting import forget
from orchestration.ingest.load import load_input
from orchestration.ledger.schema import migrate
from orchestration.steps.access import holding
from tests.sites import SiteUnderTest

PATIENTS, ROWS = 10_000, 2_000_000


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def quiet(text):
    pass


def load(site):
    with holding(site) as warehouse:
        migrate(site, warehouse)
        load_input(site, warehouse, 1, quiet)


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    (folder / "input").mkdir()
    duckdb.execute(f"""
        copy (select 'a' || range as admission_id, 'p' || range as patient_id,
            '2025-01-01' as admitted_at from range({PATIENTS})) to '{folder}/input/admissions.csv';
        copy (select 'a' || range % {PATIENTS} as admission_id,
            'p' || range % {PATIENTS} as patient_id, 'o' || range as observation_id,
            'heart_rate' as code, 60 + range % 41 as value,
            timestamp '2025-01-01' + to_seconds(range) as observed_at
            from range({ROWS})) to '{folder}/input/observations.csv'""")
    taken = {}
    for name, forgotten in {"warming up": 0, "no one forgotten": 0, "five forgotten": 5}.items():
        site = SiteUnderTest.create(folder / name, None, input={"path": "../input"}).site
        for number in range(forgotten):
            forget(site, f"p{number}", True, quiet)
        taken[name] = seconds(load, site)
    taken["an erasure"] = seconds(forget, site, "p99", False, quiet)
    base = taken["no one forgotten"]
    for name, each in list(taken.items())[1:]:
        print(f"{name}: {each:.1f} s of processor time, {each / base:.2f} times the plain load")
