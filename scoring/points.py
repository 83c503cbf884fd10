"""Explain and band NEWS2 and 4C Mortality, whose points SQL has already computed."""

import numpy as np
import pandas as pd

from scoring.calculation import Calculation
from scoring.catalogue import ITEMS
from scoring.design import Floats, numbers, values_of
from scoring.models import isaric_4c, news2
from scoring.notes import texts


def calculate(model: str, features: pd.DataFrame, *, at_landmarks: bool) -> Calculation:
    total = numbers(features, model)
    calculation = Calculation(len(features), results={"points": total})
    for item in ITEMS[model]:
        values = calculation.values[item.variable] = values_of(item.variable, features)
        calculation.lines[item.variable.name] = values, numbers(features, item.points_column)

    if model == "news2":
        reason = news2.NO_RECENT_SET if at_landmarks else news2.NO_INDEX_SET
        calculation.missing.add(reason, np.isnan(total))
        any_three = np.any([points == 3 for _, points in calculation.lines.values()], axis=0)
        low = total < news2.BANDS["medium"]
        calculation.band = _band(total, news2.BANDS).mask(any_three & low, "low-medium")
    else:
        for variable in calculation.values:
            _, points = calculation.lines[variable.name]
            calculation.missing.add(variable.missing_text, np.isnan(points))
        calculation.missing.add("no total", np.isnan(total) & ~calculation.missing.rows())
        calculation.band = _band(total, isaric_4c.BANDS)
    return calculation


def _band(total: Floats, lowest_totals: dict[str, int]) -> pd.Series:
    return texts(list(lowest_totals), np.digitize(total, list(lowest_totals.values())) - 1)
