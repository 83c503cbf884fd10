"""Faults that a hospital's feeds suffer. Each spoils one daily extract."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tests.sql.quality.hospitals import hour, morning

LARGER_HOSPITAL, SMALLER_HOSPITAL = "Northfield General", "Southbank Infirmary"


@dataclass(frozen=True)
class Injected:
    name: str
    days_back: int
    """It spoils the 24 hours before that morning."""
    check: str
    feed: str
    spoil: Callable
    """Takes the day's observations and all the tables, and returns what is sent instead."""

    @property
    def hours(self):
        return hour(morning(self.days_back + 1)), hour(morning(self.days_back))

    def caught_by(self, findings):
        """The findings that the run at the end of the fault's first day would have."""
        start, end = self.hours
        return [
            finding
            for finding in findings
            if (finding.check_name, finding.feed) == (self.check, self.feed)
            # A slow clock times the first wrong rows before the day began.
            and start - 8 * (self.check == "clocks_steady") <= finding.noticed < end
        ]


def numbers(rows):
    return pd.to_numeric(rows["value"].str.lstrip("<>"), errors="coerce")


def of_hospital(rows, tables, name):
    stays = tables["admissions"]
    return rows["patient_id"].isin(stays.loc[stays["hospital"] == name, "patient_id"]) & ~rows[
        "admission_id"
    ].isin(stays.loc[stays["hospital"] != name, "admission_id"])


def changed(concept, hospital=None, **columns):
    def spoil(rows, tables):
        chosen = rows["concept"] == concept
        if hospital:
            chosen &= of_hospital(rows, tables, hospital)
        return pd.concat([rows[~chosen], rows[chosen].assign(**columns)])

    return spoil


def scaled(concept, factor, hospital=None):
    return changed(concept, hospital, value=lambda rows: (numbers(rows) * factor).astype("str"))


def dropped(*concepts):
    return lambda rows, tables: rows[~rows["concept"].isin(concepts)]


def swapped(first, second):
    def spoil(rows, tables):
        swap = rows["concept"].map({first: second, second: first})
        return rows.assign(code=swap.fillna(rows["code"]))

    return spoil


def shifted(hours, *columns):
    shift = pd.Timedelta(hours=hours)
    return lambda rows, tables: rows.assign(**{name: rows[name] + shift for name in columns})


def busiest_ward(tables, time):
    stays = tables["ward_stays"]
    present = (stays["started_at"] <= time) & ~(stays["ended_at"] <= time)
    return stays.loc[present, "ward"].value_counts().sort_index().idxmax()


def silent_ward(rows, tables):
    stays = tables["ward_stays"]
    stays = stays[stays["ward"] == busiest_ward(tables, rows["arrived"].max())]
    pairs = rows.reset_index().merge(stays, on="admission_id")
    there = (pairs["started_at"] <= pairs["observed_at"]) & ~(
        pairs["ended_at"] <= pairs["observed_at"]
    )
    return rows.drop(pairs.loc[there & pairs["available_at"].isna(), "index"].unique())


def silent_hospital(rows, tables):
    return rows[~of_hospital(rows, tables, SMALLER_HOSPITAL)]


def first_half(*order):
    return lambda rows, tables: rows.sort_values(list(order)).iloc[: len(rows) // 2]


def no_laboratory(rows, tables):
    return rows[rows["available_at"].isna()]


def sampled_early(rows, tables):
    early = rows["observed_at"] - pd.Timedelta(hours=5)
    return rows.assign(observed_at=early.where(rows["available_at"].notna(), rows["observed_at"]))


def in_fahrenheit(rows):
    return np.where(rows["unit"] == "°C", numbers(rows) * 1.8 + 32, numbers(rows)).astype("str")


_LEVEL, _ARRIVING, _USABLE = "levels_steady", "feeds_arriving", "feeds_usable"
_COMPLETE, _CLOCKS = "vital_signs_complete", "clocks_steady"
_TIMES = ("observed_at", "available_at")

# Faults in different feeds share a day. Those that touch every feed have days of their own.
FAULTS = [
    Injected("CRP in mg/dL, labelled mg/L", 30, _LEVEL, "crp", scaled("crp", 0.1)),
    Injected("creatinine in mg/dL", 30, _LEVEL, "creatinine", scaled("creatinine", 1 / 88.42)),
    Injected("haemoglobin in mmol/L", 30, _LEVEL, "haemoglobin", scaled("haemoglobin", 0.62)),
    Injected("urea nitrogen as urea", 30, _LEVEL, "urea", scaled("urea", 2.8)),
    Injected("a sodium analyser 10% high", 30, _LEVEL, "sodium", scaled("sodium", 1.1)),
    Injected(
        "one hospital's albumin in g/dL",
        30,
        _LEVEL,
        "albumin",
        scaled("albumin", 0.1, LARGER_HOSPITAL),
    ),
    Injected(
        "pulse and breathing swapped",
        30,
        _LEVEL,
        "respiratory_rate",
        swapped("heart_rate", "respiratory_rate"),
    ),
    Injected(
        "the two pressures swapped",
        30,
        _LEVEL,
        "systolic_bp",
        swapped("systolic_bp", "diastolic_bp"),
    ),
    Injected(
        "neutrophils and lymphocytes swapped",
        30,
        _LEVEL,
        "lymphocytes",
        swapped("neutrophils", "lymphocytes"),
    ),
    Injected(
        "alert sent as unresponsive",
        30,
        _LEVEL,
        "alertness",
        changed("alertness", value="unresponsive"),
    ),
    Injected("SpO2 as a fraction", 30, _LEVEL, "spo2", scaled("spo2", 0.01)),
    Injected(
        "°F labelled °C", 30, _USABLE, "temperature", changed("temperature", value=in_fahrenheit)
    ),
    Injected("platelets per µL", 30, _USABLE, "platelets", scaled("platelets", 1000)),
    Injected("potassium as text", 30, _USABLE, "potassium", changed("potassium", value="see note")),
    Injected("white cells in an unknown unit", 30, _USABLE, "wcc", changed("wcc", unit="cells")),
    Injected("LDH sent as zero", 30, _USABLE, "ldh", changed("ldh", value="0")),
    Injected(
        "oxygen devices renamed",
        30,
        _USABLE,
        "oxygen_device",
        changed("oxygen_device", value="DEV-7"),
    ),
    Injected("white cells missing", 26, _ARRIVING, "wcc", dropped("wcc")),
    Injected(
        "creatinine under a new code",
        26,
        _ARRIVING,
        "creatinine",
        changed("creatinine", code="CREA2"),
    ),
    Injected("SpO2 missing", 26, _ARRIVING, "spo2", dropped("spo2")),
    Injected(
        "potassium labelled as urine",
        26,
        _ARRIVING,
        "potassium",
        changed("potassium", specimen="urine"),
    ),
    Injected(
        "breathing stuck at 18",
        26,
        "values_vary",
        "respiratory_rate",
        changed("respiratory_rate", value="18"),
    ),
    Injected("a ward gone silent", 22, "wards_reporting", "vital_signs", silent_ward),
    Injected("the laboratory gone silent", 22, _ARRIVING, "sodium", no_laboratory),
    Injected("a hospital gone silent", 18, "wards_reporting", "vital_signs", silent_hospital),
    Injected("half a file, in order of time", 15, _COMPLETE, "vital_signs", first_half("arrived")),
    Injected(
        "half a file, in order of patient", 12, _COMPLETE, "vital_signs", first_half("patient_id")
    ),
    Injected("the clock five hours slow", 9, _CLOCKS, "vital_sign_times", shifted(-5, *_TIMES)),
    Injected("the clock eight hours fast", 6, _CLOCKS, "vital_sign_times", shifted(8, *_TIMES)),
    Injected(
        "sampling times five hours early",
        2,
        _CLOCKS,
        "sampling_times",
        sampled_early,
    ),
]


def spoiling(faults):
    def spoil(tables):
        rows = tables["observations"]
        for days_back in sorted({fault.days_back for fault in faults}):
            arrived = rows["arrived"].between(morning(days_back + 1), morning(days_back), "right")
            day = rows[arrived]
            for fault in faults:
                if fault.days_back == days_back:
                    day = fault.spoil(day, tables)
            rows = pd.concat([rows[~arrived], day], ignore_index=True)
        return tables | {"observations": rows}

    return spoil
