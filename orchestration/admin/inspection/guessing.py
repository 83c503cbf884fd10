"""Guessing a local code's concept from its name, for a person to confirm.

Every word of the name must be accounted for. One more word often makes it another thing, as in
"Pulmonary artery pressure systolic" or "SpO2 desat limit", and no list of such words is complete.
"""

import csv
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from orchestration.ingest.input_table import names
from orchestration.ingest.seeds import seed_rows, units_of

_LOINC = re.compile(r"(?<![\d-])\d{1,6}-\d(?![\d-])")
_SPECIMENS = {
    "arterial": {"arterial", "abg", "art"},
    "venous": {"venous", "vbg", "ven"},
    "capillary": {"capillary", "cbg"},
}
_BLOOD_WORDS = frozenset(names("blood whole serum plasma ser plas bld gas or")).union(
    *_SPECIMENS.values()
)
_FILLERS = frozenset(names("in of by level value result measurement lab poc poct"))


@dataclass(frozen=True)
class Guess:
    concept: str
    specimen: str
    basis: str


@dataclass(frozen=True)
class Description:
    """How a concept is named, and what it usually measures."""

    names: list[frozenset[str]]
    allowed_words: frozenset[str]
    is_blood_test: bool
    usual: tuple[float, float] | None
    """Where the median of a hospital's results lies, in the concept's own unit."""


def guess(code: str, label: str | None = None, specimen: str | None = None) -> Guess | None:
    """Guess from the label, or else the code. `specimen` comes from a table of labels."""
    if specimen and not _words(specimen) <= _BLOOD_WORDS:
        return None
    loinc = {row["code"]: row for row in seed_rows("loinc_codes")}
    for found in _LOINC.findall(f"{code} {label or ''}"):
        if (row := loinc.get(found)) and row["concept"] in descriptions():
            return Guess(row["concept"], row["specimen"], f"LOINC {found}")
    words, sample = _words(label or code), _words(specimen or "")
    matches = [
        concept
        for concept, described in descriptions().items()
        # A laboratory's "Oxygen saturation" is of a sample, which may be venous.
        if (described.is_blood_test or not sample)
        and words | sample <= described.allowed_words
        and any(name <= words for name in described.names)
    ]
    if len(matches) != 1:
        return None
    sampled = words | sample if descriptions()[matches[0]].is_blood_test else set()
    source = next((name for name, signs in _SPECIMENS.items() if signs & sampled), "")
    return Guess(matches[0], source, "its name")


@cache
def descriptions() -> dict[str, Description]:
    text = Path(__file__).with_name("synonyms.csv").read_text(encoding="utf-8")
    listed = {row["concept"]: row for row in csv.DictReader(text.splitlines())}
    found = {}
    for concept in seed_rows("concepts"):
        row, is_blood_test = listed.get(concept["concept"], {}), concept["kind"] == "blood"
        known_as = [concept["concept"], *filter(None, row.get("names", "").split("|"))]
        units = units_of(concept["concept"])
        spellings = [
            each["spelling"] for each in seed_rows("unit_spellings") if each["unit"] in units
        ]
        allowed = _words(
            " ".join([*known_as, row.get("qualifiers", ""), *units, *spellings])
        ).union(_FILLERS, _BLOOD_WORDS if is_blood_test else ())
        found[concept["concept"]] = Description(
            list(map(_words, known_as)),
            allowed - _words(row.get("never", "")),
            is_blood_test,
            (float(row["usual_low"]), float(row["usual_high"])) if row.get("usual_low") else None,
        )
    return found


def _words(text: str) -> frozenset[str]:
    text = unicodedata.normalize("NFKC", text).lower()
    # In a LOINC name, brackets hold a property such as Mass/volume, which is no part of the test.
    text = re.sub(r"\[[\w #]+/volume\]", " ", text)
    for sign, word in {"%": " pct ", "α": " alpha", "β": " beta", "γ": " gamma", "μ": "u"}.items():
        text = text.replace(sign, word)
    return frozenset(re.findall(r"[^\W_]+", text))
