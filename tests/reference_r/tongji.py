"""Days 0–4 of the Tongji cohort (Yan et al., Nature Machine Intelligence 2020; MIT licence)."""

import pandas as pd

from scoring.blup import DAYS, daily_values
from scoring.models.day_4 import TESTS


def daily_grids(public_data):
    """For each test, the results of the patients who have it on two days or more."""
    folder = public_data / "tongji" / "native"
    admissions = pd.read_csv(folder / "admissions.csv", parse_dates=["admitted_at"])
    rows = pd.read_csv(folder / "observations.csv", parse_dates=["observed_at"])
    rows = rows[rows["code"].isin(TESTS)].merge(admissions, on="admission_id")
    rows = rows.assign(
        concept=rows["code"],
        value=rows["value"].astype(float),
        day=(rows["observed_at"].dt.normalize() - rows["admitted_at"].dt.normalize()).dt.days,
    ).query("value >= 0")
    days = rows.groupby(["admission_id", "concept", "day"], as_index=False)["value"].mean()
    grids = {test: daily_values(admissions["admission_id"], days, test) for test in TESTS}
    return {test: grid[pd.isna(grid).sum(axis=1) <= DAYS - 2] for test, grid in grids.items()}
