"""How the board's and one patient's queries slow down with ten times the history.

    python -m tests.benchmarks.history [RUNS]

A small synthetic hospital is run once. Its ledger rows are then published again and again under
new admission ids, which are scattered so that no engine gains from their order. Two sites, with
RUNS and ten times RUNS, are timed in turn. The exit status is 1 if a ratio is above 1.5.
"""

import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.ledger.reading import reading
from orchestration.synthetic import Hospital, write_codes, write_extract
from orchestration.warehouse import connect
from tests.postgres_server import PostgresServer
from tests.sites import SiteUnderTest

LIMIT, REPEATS = 1.5, 60
QUERIES = {
    "ward_board": "select * from ward_board order by sort_order",
    "ward_summary": "select * from ward_summary where is_shown",
    "data_status": "select * from data_status",
    "one patient's scores": "select * from scores where admission_id = :id",
    "one patient's inputs": "select * from score_inputs where admission_id = :id",
    "one patient's boards": "select * from ward_board_history where admission_id = :id",
}
TABLES = (
    *("run_starts", "run_settings", "score_revisions", "score_terms", "admission_outcomes"),
    *("admission_details", "ward_rows", "board_patients", "board_scores", "run_ends"),
)
# Each copied board is this many times the first, which gives a hospital of a usual size.
BOARD_COPIES = 20


def first_run(folder, url):
    end = datetime(2025, 3, 1, 7, tzinfo=UTC)
    hospital = Hospital(250, 1, end)
    site = SiteUnderTest.create(folder, url, hospital.timezone)
    write_codes(site.site.codes_file)
    write_extract(hospital, site.input, until=end)
    site.run("latest")
    return site


def copy_first_run(warehouse, table, run):
    copies = BOARD_COPIES if table.startswith("board_") else 1
    changed = {
        "run_id": str(run),
        "admission_id": f"left(md5(concat(admission_id, '-{run}-', copies.n)), 12)",
        "revision_id": f"revision_id + {(run - 1) * 10**10}",
        "score_id": f"score_id + {(run - 1) * 10**10}",
        "as_of": f"as_of + interval '{run}' day",
    }
    names = warehouse.read(f"select * from {{ledger}}.{table} limit 0").column_names
    warehouse.execute(
        f"insert into {{ledger}}.{table}"
        f" select {', '.join(changed.get(name, name) for name in names)}"
        f" from {{ledger}}.{table}, generate_series(1, {copies}) as copies (n)"
        + (f" where revision_id < {2 * 10**10}" if table == "score_terms" else " where run_id = 1")
    )


def publish_copies(site, runs):
    with connect(site.site) as warehouse:
        for run in runs:
            for table in TABLES:
                copy_first_run(warehouse, table, run)
            refresh_reader_file(site.site, warehouse)
        # As autovacuum would have by now.
        for table in TABLES:
            warehouse.analyze("{ledger}." + table)


def milliseconds(engine, reader, query, admission_id):
    parameters = {"id": admission_id} if ":id" in query else {}
    # DuckDB works in this process, whose processor time is steadier than the clock.
    clock = time.process_time if engine == "duckdb" else time.perf_counter
    started = clock()
    assert reader.rows(query, **parameters)
    return (clock() - started) * 1000


def compare(engine, folder, postgres, runs):
    short = first_run(folder / "short", postgres.new_database() if engine == "postgres" else None)
    publish_copies(short, range(2, runs + 1))
    long = short.copy(folder / "long", postgres)
    publish_copies(long, range(runs + 1, 10 * runs + 1))
    admission_id = short.value(
        "select min(admission_id) from scores where admission_id > '8' and model = 'dynamic_48h'"
        " and admission_id in (select admission_id from ward_board where day_of_stay > 2)"
    )
    sizes = [site.value("select count(*) from score_history") for site in (short, long)]
    print(f"{engine}: {runs} and {10 * runs} runs, {sizes[0]:,} and {sizes[1]:,} revisions")
    with reading(short.site) as first, reading(long.site) as second:
        for name, query in QUERIES.items():
            pairs = [
                [milliseconds(engine, reader, query, admission_id) for reader in (first, second)]
                for _ in range(REPEATS)
            ]
            # The fastest of each, since other work on the machine only ever adds time.
            before, after = map(min, zip(*pairs, strict=True))
            print(f"  {name:22} {before:7.1f} ms {after:7.1f} ms  × {after / before:.2f}")
            yield after / before


def main(runs=20):
    postgres = PostgresServer()
    try:
        with tempfile.TemporaryDirectory() as folder:
            ratios = [
                ratio
                for engine in ("duckdb", "postgres")
                for ratio in compare(engine, Path(folder, engine), postgres, runs)
            ]
    finally:
        postgres.remove()
    sys.exit(max(ratios) > LIMIT)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
