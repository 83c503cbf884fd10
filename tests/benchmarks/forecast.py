"""Backtest the bed forecast and the chances of discharge, refitting weekly as the job does.

    python -m tests.benchmarks.forecast synthetic ADMISSIONS SEED [SEED ...]
    python -m tests.benchmarks.forecast physionet2012    (needs WARDCAST_PUBLIC_DATA)

Each hospital goes through one real run, and the backtest reads its marts. One run records no past
expected discharge dates, so "with plans" adds those that the synthetic hospital showed each day.
"""

import os
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from time import process_time

import pandas as pd

from orchestration.steps.forecasting.marts import read_census
from orchestration.synthetic import Hospital, write_codes, write_extract
from orchestration.warehouse import connect
from scoring.evaluation.calibration import calibration_slope
from scoring.forecast.backtest import replay, summarise, summarise_discharges
from scoring.forecast.fit import TRAINING_DAYS
from scoring.forecast.predict import chance_over, predict
from scoring.forecast.selection import fit_and_test
from tests.sites import SiteUnderTest
from tests.unit.scoring.forecast.hospitals import plans_shown

END = datetime(2026, 3, 2, 7, tzinfo=UTC)


def census_of(site, as_of, days):
    run = site.run(as_of.isoformat())
    with connect(site.site) as warehouse:
        started = process_time()
        census, origins = read_census(site.site, warehouse, run.run_id, run.as_of, TRAINING_DAYS)
        release = fit_and_test(census, origins, None, is_synthetic=True).release
        refitted = process_time()
        predict(release, *read_census(site.site, warehouse, run.run_id, run.as_of, 0))
        print(f"CPU: refit {refitted - started:.1f} s, forecast {process_time() - refitted:.2f} s")
        return read_census(site.site, warehouse, run.run_id, run.as_of, days)


def backtest(census, origins):
    return replay(census, origins, days=len(origins), refit_days=7)


def show(name, *backtests):
    replayed = pd.concat([each.beds for each in backtests], ignore_index=True)
    rows = summarise(replayed).drop(columns=["place", "method", "first_day", "last_day"])
    rows = rows.groupby(["level", "horizon_hours"]).mean()
    rows.columns = ["days", "error", "today", "last_week", "bias", "coverage"]
    rows["gain"] = 1 - rows["error"] / rows[["today", "last_week"]].min(axis=1)
    # Capacity is put at a tenth over the usual census, since not every hospital states one.
    beds = (1.1 * replayed.groupby(["level", "place"])["actual"].transform("mean")).round()
    over = replayed.assign(
        said_over=chance_over(replayed, beds), was_over=replayed["actual"] > beds
    )
    shares = over.groupby(rows.index.names)[["actual", "said_over", "was_over"]].mean()
    print(f"{name}\n{rows.join(shares).round(3).to_string()}")
    patients = pd.concat([each.patients for each in backtests], ignore_index=True)
    discharges = summarise_discharges(patients).dropna(subset="auroc")
    discharges["slope"] = [
        calibration_slope(patients[f"discharged_{n}"], patients[f"discharge_chance_{n}h"]).value
        for n in discharges["horizon_hours"]
    ]
    print(f"{discharges.round(3).to_string()}\n", flush=True)


def synthetic(admissions, *seeds):
    results = {"without plans": [], "with plans": []}
    for seed in seeds:
        hospital = Hospital(int(admissions), int(seed), END)
        with tempfile.TemporaryDirectory() as folder:
            site = SiteUnderTest.create(Path(folder) / "site", None, hospital.timezone, demo=True)
            write_codes(site.site.codes_file)
            write_extract(hospital, site.input, until=END, format="parquet")
            census, origins = census_of(site, END, (END - hospital.start).days)
        planned = replace(census, plans=plans_shown(hospital, origins))
        for (name, frames), each in zip(results.items(), (census, planned), strict=True):
            frames.append(backtest(each, origins))
            show(f"Seed {seed}, {name}", frames[-1])
    for name, frames in results.items():
        show(f"All seeds, {name}", *frames)


def physionet2012():
    source = Path(os.environ["WARDCAST_PUBLIC_DATA"]) / "physionet2012"
    with tempfile.TemporaryDirectory() as folder:
        site = SiteUnderTest.create(Path(folder) / "site", None, input={"path": str(source)})
        census, origins = census_of(site, datetime(2024, 12, 30, 7, tzinfo=UTC), 364)
    show("PhysioNet 2012", backtest(census, origins))


if __name__ == "__main__":
    {"synthetic": synthetic, "physionet2012": physionet2012}[sys.argv[1]](*sys.argv[2:])
