"""One invented patient, and what the job should make of them.

A time is a number of hours from NOW, or text as a file would hold it.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import pytest

from orchestration.warehouse import connect
from tests.sql.marts.reference.constants import HOUR, MEASURES

NOW = datetime(2025, 11, 5, 12)
NORMAL = {
    "respiratory_rate": 16,
    "spo2": 97,
    "systolic_bp": 120,
    "diastolic_bp": 70,
    "heart_rate": 70,
    "temperature": 37,
    "alertness": "alert",
}


def at(hours):
    return NOW + hours * HOUR


def row(table, **cells):
    return [(table, cells)]


def obs(code, value, hours=-1, **cells):
    unit = MEASURES[code][0] if code in MEASURES else None
    return row("observations", code=code, value=value, observed_at=hours, **{"unit": unit} | cells)


def chart(hours=-1, **values):
    return [entry for code, value in values.items() for entry in obs(code, value, hours)]


def vitals(hours=-1, **values):
    return chart(hours, **NORMAL | values)


def stay(**cells):
    """Changes the case's admission, which otherwise began 8 hours ago at the age of 70."""
    return row("stay", **cells)


def diagnosis(code, recorded_at=-7, **cells):
    return row("diagnoses", code=code, recorded_at=recorded_at, **cells)


def dose(drug, amount=1, hours=-1, route="iv", unit="mg", **cells):
    return row(
        "medications", drug=drug, dose=amount, given_at=hours, route=route, unit=unit, **cells
    )


@dataclass
class Case:
    """`expected` maps a name in `Results` to the part of it that matters."""

    name: str
    rows: list
    expected: dict

    def tables(self):
        ids = {"patient_id": self.name, "admission_id": self.name}
        admission = {"admitted_at": -8, "age": 70}
        for table, cells in self.rows:
            if table == "stay":
                admission |= cells
        for table, cells in [("admissions", admission), *self.rows]:
            if table != "stay":
                yield table, {name: _cell(name, value) for name, value in (ids | cells).items()}


def case(name, *rows, **expected):
    return Case(name, [entry for entries in rows for entry in entries], expected)


def _cell(name, value):
    is_hours = name.endswith("_at") and isinstance(value, int | float)
    return f"{at(value)}Z" if is_hours else value


def deliver(site, cases):
    assert len({each.name for each in cases}) == len(cases)
    tables = defaultdict(list)
    for each in cases:
        for table, cells in each.tables():
            tables[table].append(cells)
    site.deliver(**tables)


class Results:
    """What a site holds for each case, read once."""

    def __init__(self, site):
        self._found = found = defaultdict(lambda: defaultdict(dict))
        for row in site.rows("select * from marts.landmark_features order by prediction_time"):
            parts = found[row["admission_id"]]
            if row["kind"] == "current":
                parts["now"] = row
            else:
                parts["landmarks"][row["prediction_time"]] = row
        for row in site.rows("select * from marts.landmark_outcomes"):
            found[row["admission_id"]]["outcomes"][row["prediction_time"]] = row
        for part, relation in [
            ("admission", "marts.admission_features"),
            ("inpatient", "marts.inpatients"),
        ]:
            for row in site.rows(f"select * from {relation}"):
                found[row["admission_id"]][part] = row
        for row in site.rows(
            "select * from reporting.scores where kind != 'landmark' order by prediction_time"
        ):
            found[row["admission_id"]][_score_name(row)] = row
        for row in site.rows(
            "select * from reporting.score_inputs where kind != 'landmark' order by run_id"
        ):
            found[row["admission_id"]][_score_name(row)][row["term"]] = row["value"]
        for row in site.rows("select * from marts.row_counts where reason is not null"):
            self._count(row, "rejected" if row["disposition"] == "rejected" else "counted")
        for row in site.rows("select * from marts.rejected_rows"):
            found[row["owner"].partition(":")[2]]["advice"][row["reason"]] = row["advice"]
        with connect(site.site) as warehouse:
            used = "select * from {staging}.stg_observations where disposition = 'used'"
            for row in warehouse.execute(used):
                found[row["patient_id"]]["stored"][row["concept"]] = row["value"]

    def _count(self, row, part):
        counts = self._found[row["owner"].partition(":")[2]][part]
        counts[row["reason"]] = counts.get(row["reason"], 0) + row["row_count"]

    def check(self, case):
        found = self._found[case.name]
        expected = dict(case.expected)
        assert found["rejected"] == expected.pop("rejected", {})
        if "landmark_times" in expected:
            assert list(found["landmarks"]) == expected.pop("landmark_times")
        for part, wanted in expected.items():
            _assert_holds(found[part], wanted)


def _score_name(row):
    return "index_news2" if (row["model"], row["kind"]) == ("news2", "admission") else row["model"]


def _assert_holds(found, wanted):
    if not wanted:
        assert found == wanted
    for name, value in wanted.items():
        if isinstance(value, dict):
            _assert_holds(found[name], value)
        elif isinstance(value, float):
            assert found[name] == pytest.approx(value, abs=6e-6), name
        else:
            assert found[name] == value, name
