"""Items and feeds as ward staff name them."""

import re
from collections.abc import Iterable

from scoring.measures import BEDSIDE, CONCEPTS, LABS

_NAMES = {concept: CONCEPTS[concept]["label"] for concept in LABS | BEDSIDE} | {
    "mean_arterial_pressure": "mean arterial pressure",
    "oxygen_device": "oxygen device",
    "oxygen_flow": "oxygen flow",
    "spo2_scale": "SpO2 scale",
    "ward_stays": "ward moves",
    "fio2": "FiO2",
    "pao2": "PaO2",
    "ph": "pH",
}


def in_ward_words(text: str) -> str:
    """Replace each concept's name, such as heart_rate, with its usual one."""
    return re.sub(r"\w+", lambda word: _NAMES.get(word[0], word[0].replace("_", " ")), text)


def listed(items: Iterable[str], conjunction: str = "or") -> str:
    """Join the items' names, as in "pulse, SpO2 or temperature"."""
    *others, last = map(in_ward_words, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
