"""The names of the feeds: each concept in the seed, some tables, and a few derived series."""

from scoring.measures import CONCEPTS

# Each stored concept with its kind, such as bedside, blood or coded.
CONCEPT_KINDS = {row["stored_as"]: row["kind"] for row in CONCEPTS.values()}
TABLE_FEEDS = ("diagnoses", "interventions", "medications", "ward_stays")
# When vital signs were measured and blood was sampled, each with the kind of concept so timed.
TIME_FEEDS = {"vital_sign_times": "bedside", "sampling_times": "blood"}
# Feeds that any one of several concepts provides.
COMBINED = {
    "oxygen": ("oxygen_device", "oxygen_flow", "fio2"),
    "consciousness": ("alertness", "gcs"),
    "fever": ("fever", "temperature"),
}
