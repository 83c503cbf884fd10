"""Time `wardcast fit all`, with its default resampling, on a synthetic hospital.

    python -m tests.benchmarks.fitting 100000 /tmp/hospital

The folder is made a site and run once, unless it already is one. Exits with 1 if the fit fails,
reaches 8 GB, or goes two minutes without showing progress.
"""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import click

MAX_GB, MAX_SILENCE_SECONDS = 8, 120
WARDCAST = [sys.executable, "-c", "from orchestration.cli import main; main()"]


def build(folder, admissions):
    from orchestration.admin.new_site import create_site
    from orchestration.synthetic import Hospital, write_codes, write_extract

    hospital = Hospital(admissions, seed=2, end=datetime(2026, 3, 1, 6, tzinfo=UTC))
    settings = {"timezone": hospital.timezone, "population": "all_adults", "demo": True}
    site = create_site(folder, settings | {"input": {"path": "input"}})
    write_codes(site.codes_file)
    write_extract(hospital, site.input_folder, until=hospital.end, format="parquet")
    subprocess.run([*WARDCAST, "--site", folder, "run", "--as-of", "latest"], check=True)


@click.command()
@click.argument("admissions", type=int)
@click.argument("folder", type=click.Path(path_type=Path))
def main(admissions, folder):
    if not (folder / "wardcast.toml").exists():
        # A child's peak memory starts from its parent's, so this process must stay small.
        if not (builder := os.fork()):
            build(folder, admissions)
            os._exit(0)
        if os.waitpid(builder, 0)[1]:
            sys.exit(1)
    heard = [time.monotonic()]
    fit = subprocess.Popen(
        [*WARDCAST, "--site", folder, "fit", "all"], stderr=subprocess.PIPE, text=True
    )
    for line in fit.stderr:
        heard.append(time.monotonic())
        print(line, end="", flush=True)
    _, status, usage = os.wait4(fit.pid, 0)
    heard.append(time.monotonic())
    peak_gb = usage.ru_maxrss * 1024 / 1e9
    silence = max(later - earlier for earlier, later in pairwise(heard))
    print(
        f"fit all: {heard[-1] - heard[0]:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU on "
        f"{os.cpu_count()} cores, peak {peak_gb:.2f} GB, longest silence {silence:.0f} s"
    )
    sys.exit(bool(status or peak_gb >= MAX_GB or silence > MAX_SILENCE_SECONDS))


if __name__ == "__main__":
    main()
