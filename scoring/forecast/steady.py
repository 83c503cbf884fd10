"""Forecasting no change for a ward, where the backtest shows that to be better."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from scoring.forecast.places import HOSPITAL, SITE, WARD

MODEL, NO_CHANGE = "model", "no_change"


def hold_steady(rows: pd.DataFrame, steady_wards: Iterable[tuple[int, str, float]]) -> pd.DataFrame:
    """Hold these wards at their present count, with any extra planned patients, and add `method`.

    What the model would have moved on or off them goes to their hospital's other wards, so that the
    wards still add up to its total. With no other ward, the total changes.
    """
    variances = {(hours, WARD, ward): variance for hours, ward, variance in steady_wards}
    keys = zip(rows["horizon_hours"], rows["level"], rows["place"], strict=True)
    variance = pd.Series([variances.get(key, np.nan) for key in keys], rows.index, dtype=float)
    is_held, mean = variance.notna(), rows["expected_occupied"]
    of_site = [rows["origin"], rows["horizon_hours"]]

    def hospital_sum(values: pd.Series) -> pd.Series:
        return values.groupby([*of_site, rows["hospital"]]).transform("sum")

    steady = rows["occupied_now"] + rows["extra_planned"]
    held = (steady - mean).where(is_held, 0)
    free = mean.where((rows["level"] == WARD) & ~is_held, 0)
    shared = (-hospital_sum(held) / hospital_sum(free).where(lambda beds: beds > 0)).fillna(0)
    change = held + free * shared.clip(lower=-1)
    change = change.mask(rows["level"] == HOSPITAL, hospital_sum(change)).mask(
        rows["level"] == SITE, change.groupby(of_site).transform("sum")
    )
    return rows.assign(
        expected_occupied=(mean + change).mask(is_held, steady),
        variance=variance.fillna(rows["variance"]),
        method=np.where(is_held, NO_CHANGE, MODEL),
    )
