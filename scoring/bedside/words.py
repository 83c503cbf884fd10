"""Items and feeds as ward staff name them."""

import re
from collections.abc import Iterable

from scoring.measures import BEDSIDE, CONCEPTS, LABS

_OXYGENATION = ("oxygen_device", "oxygen_flow", "spo2_scale", "fio2", "pao2")
_LABELLED = (*LABS, *BEDSIDE, *_OXYGENATION, "ph")
_NAMES = {name: CONCEPTS[name]["label"] for name in _LABELLED} | {"ward_stays": "ward moves"}


def in_ward_words(text: str) -> str:
    """Replace each concept's name, such as heart_rate, with its usual one."""
    return re.sub(r"\w+", lambda word: _NAMES.get(word[0], word[0].replace("_", " ")), text)


def listed(items: Iterable[str], conjunction: str = "or") -> str:
    """Join the items' names, as in "pulse, SpO2 or temperature"."""
    *others, last = map(in_ward_words, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
