"""wardcast's own expectations of the feature rows, in Great Expectations' JSON form."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from orchestration.ingest.seeds import seed_rows

Expectation = dict[str, Any]

# The columns that hold a concept's own value, or a summary of such values.
_MEASURE = re.compile(r"first_(\w+)|(\w+)_latest")
_SUMMARIES = {"heart_rate_mean": "heart_rate", "respiratory_rate_min": "respiratory_rate"}
# A pH that is not arterial is corrected, and may then exceed the bounds of a reading.
_CORRECTED = ("ph_latest",)


def landmark_expectations(columns: Sequence[str]) -> list[Expectation]:
    (spo2_low, spo2_high), (fio2_low, fio2_high) = _bounds()["spo2"], _bounds()["fio2"]
    return [
        _unique("admission_id", "kind", "prediction_time"),
        _not_null("prediction_time"),
        _in_set("kind", "landmark", "current"),
        _ordered("vitals_at", "prediction_time"),
        _ordered("news2_at", "prediction_time"),
        _ordered("heart_rate_min", "heart_rate_max"),
        _between("sf_ratio_min", spo2_low / fio2_high, math.ceil(spo2_high / fio2_low)),
        _between("news2", 0, _highest_news2()),
        *_concept_ranges(columns),
    ]


def admission_expectations(columns: Sequence[str]) -> list[Expectation]:
    return [
        _unique("admission_id"),
        _not_null("admitted_at"),
        _in_set("male", 0, 1),
        _in_set("outcome", "alive", "died", "ecmo_transfer", "unknown"),
        _ordered("admitted_at", "ended_at"),
        _between("news2", 0, _highest_news2()),
        *_concept_ranges(columns),
    ]


def _bounds() -> dict[str, tuple[float, float]]:
    return {
        row["concept"]: (float(row["lowest"]), float(row["highest"]))
        for row in seed_rows("concepts")
        if row["lowest"] and row["highest"]
    }


def _highest_news2() -> int:
    points: dict[str, int] = {}
    for band in seed_rows("score_bands"):
        # SpO2 has bands for each scale, of which a set uses one.
        item = band["item"].partition("_scale")[0]
        points[item] = max(points.get(item, 0), int(band["points"]))
    return sum(most for item, most in points.items() if item.startswith("news2_"))


def _concept_ranges(columns: Sequence[str]) -> Iterator[Expectation]:
    bounds = _bounds()
    for column in columns:
        match = _MEASURE.fullmatch(column)
        concept = (match[1] or match[2]) if match else _SUMMARIES.get(column)
        if concept in bounds and column not in _CORRECTED:
            yield _between(column, *bounds[concept])


def _expectation(name: str, kind: str, description: str, **kwargs: Any) -> Expectation:
    return {
        "type": f"expect_{kind}",
        "kwargs": kwargs,
        "description": description,
        "severity": "critical",
        "meta": {"name": name},
    }


def _unique(*columns: str) -> Expectation:
    rule = f"No two rows share {', '.join(columns)}."
    if len(columns) == 1:
        return _expectation("key_unique", "column_values_to_be_unique", rule, column=columns[0])
    return _expectation("key_unique", "compound_columns_to_be_unique", rule, column_list=[*columns])


def _not_null(column: str) -> Expectation:
    rule = f"{column} is never null."
    return _expectation(f"{column}_present", "column_values_to_not_be_null", rule, column=column)


def _in_set(column: str, *values: object) -> Expectation:
    rule = f"{column} is one of: {', '.join(map(str, values))}."
    kwargs = {"column": column, "value_set": [*values]}
    return _expectation(f"{column}_in_set", "column_values_to_be_in_set", rule, **kwargs)


def _between(column: str, lowest: float, highest: float) -> Expectation:
    rule = f"{column} lies between {lowest:,.10g} and {highest:,.10g}."
    kwargs = {"column": column, "min_value": lowest, "max_value": highest}
    return _expectation(f"{column}_in_range", "column_values_to_be_between", rule, **kwargs)


def _ordered(lower: str, higher: str) -> Expectation:
    return _expectation(
        f"{lower}_in_order",
        "column_pair_values_a_to_be_greater_than_b",
        f"{lower} does not exceed {higher}.",
        column_A=higher,
        column_B=lower,
        or_equal=True,
        ignore_row_if="either_value_is_missing",
    )
