"""How well the dynamic models predict, on real data and on the synthetic hospital.

    WARDCAST_PUBLIC_DATA=../shared/data python -m tests.benchmarks.accuracy FOLDER

Each data set is made a site in the folder, unless it already is one. Every figure is from five
folds by patient. Each fold is held out as a hospital would be, and `wardcast fit --quick` is
repeated whole on the rest.
"""

import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve
from tabulate import tabulate

from orchestration.admin.fitting.marts import read_history, settled_marts
from orchestration.synthetic import Hospital, write_codes, write_extract
from scoring.estimators.clusters import bootstrap_weights
from scoring.estimators.logistic import fit_logistic
from scoring.evaluation.calibration import calibration_slope
from scoring.evaluation.discrimination import auroc, compare_auroc
from scoring.evaluation.intervals import Estimate
from scoring.fitting import study
from scoring.fitting.candidates import placeholder
from scoring.fitting.gate import interval
from scoring.fitting.options import FitOptions, Scope
from tests.sites import SiteUnderTest

FOLDS = 5
KEYS = ["admission_id", "prediction_time"]
PUBLIC = {"physionet": ["physionet2012", "physionet2012_more"], "eicu": ["eicu/native"]}


def site_of(name, folder, public_data):
    if (folder / "wardcast.toml").exists():
        return SiteUnderTest(folder)
    if name in PUBLIC:
        site = SiteUnderTest.create(folder, None)
        for part in PUBLIC[name]:
            shutil.copytree(public_data / part, site.input / part, copy_function=shutil.copyfile)
    else:
        hospital = Hospital(10_000, seed=3, end=datetime(2026, 3, 1, 6, tzinfo=UTC))
        site = SiteUnderTest.create(folder, None, hospital.timezone, demo=True)
        write_codes(site.site.codes_file)
        write_extract(hospital, site.input, until=hospital.end, format="parquet")
    site.run_steps("latest")
    return site


def cross_validated(site, model, variant="full"):
    """Return the history, and a held-out risk for each of its landmarks that could be scored."""
    options = FitOptions(quick=True, variant=variant, hold_out_hospital="held out")
    with settled_marts(site.site) as warehouse:
        history = read_history(site.site, warehouse, [placeholder(model, options)], options, quiet)
    patients = pd.factorize(history.admissions["patient_id"], sort=True)[0]
    fold = (np.random.default_rng(0).permutation(patients.max() + 1) % FOLDS)[patients]
    parts = []
    for number in range(FOLDS):
        hospital = np.where(fold == number, "held out", "the rest")
        split = replace(history, admissions=history.admissions.assign(hospital=hospital))
        findings = study.fit(split, model, options, quiet)
        assert findings.release, findings.failure
        parts.append(study.predictions(split, findings.release, [findings.training], Scope()))
    return history, pd.concat(parts)


def at_hour(history, predictions, hours):
    """Return every stay that was in hospital then, with its risk if it had one."""
    stays = history.admissions
    stays = stays.assign(prediction_time=stays["admitted_at"] + pd.Timedelta(hours=hours))
    present = stays[(stays["ended_at"] > stays["prediction_time"]) & ~(stays["age"] < 18)]
    return present[KEYS].merge(predictions, "left", KEYS)


def lesser_of_precision_and_recall(died, risk):
    """The challenge's first score, at the best threshold, with a bootstrap interval."""

    def best(weights):
        return np.minimum(*precision_recall_curve(died, risk, sample_weight=weights)[:2]).max()

    samples = [best(weights) for weights in bootstrap_weights(len(died), 1000, 0, None)]
    return Estimate(best(None), *np.quantile(samples, [0.025, 0.975]))


def physionet(site):
    stays = at_hour(*cross_validated(site, "dynamic_stay"), 54)
    rows = stays.dropna(subset="risk")
    died, risk, name = rows["outcome"], rows["risk"], "dynamic_stay, PhysioNet set A, 54 hours"
    yield name, "lesser of precision and recall", lesser_of_precision_and_recall(died, risk)
    yield name, "AUROC", auroc(died, risk)
    yield name, f"share of {len(stays):,} stays scored", Estimate(len(rows) / len(stays))


def eicu(site, public_data):
    apache = pd.read_csv(public_data / "eicu/apache.csv.gz", dtype={"admission_id": "str"})
    stays = at_hour(*cross_validated(site, "dynamic_stay"), 30).merge(apache)
    rows = stays.dropna(subset=["risk", "apache_iva_risk"])
    found = compare_auroc(rows["outcome"], rows["risk"], rows["apache_iva_risk"])
    name = f"dynamic_stay, eICU, 30 hours, {len(rows):,} stays, {rows['outcome'].sum():.0f} deaths"
    yield name, "AUROC", found["auroc"]
    yield name, "APACHE IVa's AUROC", found["comparator_auroc"]
    yield name, "gain", found["auroc_gain"]


def within_48_hours(site, data, variant):
    history, predictions = cross_validated(site, "dynamic_48h", variant)
    rows = predictions.merge(history.landmarks[[*KEYS, "news2_at_least"]], on=KEYS)
    rows = rows.merge(history.admissions[["admission_id", "patient_id", "age"]])
    rows = rows.dropna(subset=["news2_at_least", "age"])
    died, risk, patients = rows["outcome"], rows["risk"], pd.factorize(rows["patient_id"])[0]
    inputs = rows[["news2_at_least", "age"]].astype(float)
    found = compare_auroc(died, risk, fit_logistic(inputs, died).risk(inputs), patients)
    name = f"dynamic_48h {variant}, {data}, {len(rows):,} landmarks"
    yield name, "AUROC", found["auroc"]
    yield name, "NEWS2 and age's AUROC", found["comparator_auroc"]
    yield name, "gain", found["auroc_gain"]
    yield name, "calibration slope", calibration_slope(died, risk, patients)


def quiet(text):
    pass


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--data", "names", multiple=True, default=[*PUBLIC, "synthetic"])
@click.option("--variant", "variants", multiple=True, default=["boosted", "full"])
def main(folder, names, variants):
    public_data, figures = Path(os.environ["WARDCAST_PUBLIC_DATA"]), []
    for name in names:
        site = site_of(name, folder / name, public_data)
        if name == "physionet":
            figures += physionet(site)
            continue
        if name == "eicu":
            figures += eicu(site, public_data)
        for variant in variants:
            figures += within_48_hours(site, name, variant)
    rows = [(name, measure, interval(figure, ".3f")) for name, measure, figure in figures]
    print(tabulate(rows, ["Model and data", "Measure", "Figure (95% interval)"], "github"))


if __name__ == "__main__":
    main()
