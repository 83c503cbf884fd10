"""The names of the feeds: each concept in the seed, some tables, and a few derived series."""

import csv
from functools import cache
from importlib.resources import files

VITAL_SIGNS = ("heart_rate", "respiratory_rate", "spo2", "systolic_bp", "temperature")
TABLE_FEEDS = ("diagnoses", "interventions", "medications", "ward_stays")
# When vital signs were measured and blood was sampled, each with the kind of concept so timed.
TIME_FEEDS = {"vital_sign_times": "bedside", "sampling_times": "blood"}
# Feeds that any one of several concepts provides.
COMBINED = {
    "oxygen": ("oxygen_device", "oxygen_flow", "fio2"),
    "consciousness": ("alertness", "gcs"),
    "fever": ("fever", "temperature"),
}


@cache
def concept_kinds() -> dict[str, str]:
    """Return each stored concept with its kind, such as bedside, blood or coded."""
    seed = files("dbt_project").joinpath("seeds/concepts.csv").read_text(encoding="utf-8")
    return {row["stored_as"]: row["kind"] for row in csv.DictReader(seed.splitlines())}
