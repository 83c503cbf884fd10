"""`make bench`: the job against its peers and against itself, each pair side by side.

    python -m tests.benchmarks.job [MEASURE ...] [--engines ...] [--sizes ...] [--seed N]

Leave the machine idle. The default measures take about two hours on two cores, and 40 GB of disk.
"""

import argparse
import os
import shutil
import sys
import tempfile
import traceback
from pathlib import Path

from tests.benchmarks import cluster, commands, refresh, runs, sources, windows, year
from tests.benchmarks.harness import Bench

MEASURES = {
    "first": runs.first_runs,
    "windows": windows.window_summaries,
    "daily": runs.daily_runs,
    "commands": commands.quick_commands,
    "stay": runs.long_stays,
    "extract": runs.full_extracts,
    "real": runs.real_sets,
    "refresh": refresh.refreshes,
    "studies": commands.slow_commands,
}
# Run only when named. The replays fork, so each needs a command of its own.
LONG_MEASURES = {
    "sources": sources.source_runs,
    "year": year.daily_year,
    "fortnight": year.hourly_fortnight,
    "trino": cluster.trino_runs,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = f"default: {', '.join(MEASURES)}; also: {', '.join(LONG_MEASURES)}"
    parser.add_argument("measures", nargs="*", help=names)
    parser.add_argument("--engines", nargs="+", default=["duckdb", "postgres"])
    parser.add_argument("--sources", nargs="+", default=["mapped", "omop", "fhir", "database"])
    parser.add_argument("--sizes", nargs=3, type=int, default=[1_000, 10_000, 100_000])
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--keep", action="store_true", help="keep the sites and the server")
    options = parser.parse_args()
    measures = [(MEASURES | LONG_MEASURES)[name] for name in options.measures or MEASURES]
    folder = Path(tempfile.mkdtemp(prefix="wardcast-bench-"))
    # Each site then parses the dbt project in its first run, as a new user's does.
    os.environ.pop("WARDCAST_CACHE", None)
    print(f"{os.cpu_count()} cores, seed {options.seed}, in {folder}", flush=True)
    bench = Bench(folder, options.seed, options.sizes, options.engines, options.sources)
    status = 0
    try:
        for measure in measures:
            for engine in bench.engines:
                try:
                    measure(bench, engine)
                except Exception:
                    # The sites took long to build, so the other measures go on.
                    traceback.print_exc()
                    status = 1
    finally:
        if not options.keep:
            bench.close()
            shutil.rmtree(folder)
    return status


if __name__ == "__main__":
    sys.exit(main())
