"""Add up, explain and band a points score, whose items SQL has already given their points."""

import numpy as np
import pandas as pd

from scoring.calculation import Calculation
from scoring.design import numbers, values_of
from scoring.notes import texts
from scoring.specification import PointsScore, Rows


def calculate(model: PointsScore, rows: Rows, features: pd.DataFrame) -> Calculation:
    values = {item.variable: values_of(item.variable, features) for item in model.items}
    points = np.array([numbers(features, item.points_column) for item in model.items])
    if model.total_column:
        total = numbers(features, model.total_column)
    else:
        # An `else 0` in the SQL must not make an unrecorded value look normal.
        points[np.isnan(list(values.values()))] = np.nan
        total = points.sum(axis=0)
    calculation = Calculation(len(features), values, results={"points": total})
    for item, own in zip(model.items, points, strict=True):
        calculation.lines[item.variable.name] = values[item.variable], own
        if not rows.when_incomplete:
            calculation.missing.add(item.variable.missing_text, np.isnan(own))
    unexplained = np.isnan(total) & ~calculation.missing.rows()
    calculation.missing.add(rows.when_incomplete or "no total", unexplained)

    most, band = np.nan_to_num(points).max(axis=0), np.full(len(features), -1)
    for code, each in enumerate(model.bands):
        band[(total >= each.lowest_total) & (most >= each.item_points)] = code
    calculation.band = texts([each.name for each in model.bands], band)
    return calculation
