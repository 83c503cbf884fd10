"""Guessing a local code's concept, for a person to confirm."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from orchestration.loading.input_table import names
from orchestration.loading.seeds import seed_rows

_LOINC = re.compile(r"(?<![\d-])\d{1,6}-\d(?![\d-])")
# Words that make a test another one: its fluid, a share of it, or a relative.
_OTHER_TEST = frozenset(
    names(
        "urine urinary csf fluid pleural peritoneal ascitic stool faecal fecal dialysate ratio pct"
        " percent clearance direct indirect conjugated unconjugated corpuscular mch mchc a1c"
        " glycated distribution large activity receptor sd antibody antibodies igg igm fetal"
        " target set alarm change difference percentile dehydrogenase"
    )
)
_SPECIMENS = {
    "arterial": {"arterial", "abg", "art"},
    "venous": {"venous", "vbg", "ven"},
    "capillary": {"capillary", "cbg"},
}


_NEUTRAL = {"serum", "plasma", "blood", "level", "poc"}.union(*_SPECIMENS.values())


@dataclass(frozen=True)
class Guess:
    concept: str
    specimen: str
    basis: str


def guess(code: str, label: str | None) -> Guess | None:
    loinc = {row["code"]: row for row in seed_rows("loinc_codes")}
    text = f"{code} {label or ''}"
    for found in _LOINC.findall(text):
        if row := loinc.get(found):
            return Guess(row["concept"], row["specimen"], f"LOINC {found}")
    # In a LOINC name the brackets hold the property, such as Mass/volume, and not the test.
    words = _words(re.sub(r"\[.*?\]", " ", text.replace("/100", " % ")))
    matches = [
        (len(name), concept, name)
        for concept, name in _synonyms()
        if name <= words
        and not (words - name) & _OTHER_TEST
        # A letter or two means little among other words: vitamin K is not potassium.
        and (sum(map(len, name)) > 2 or not words - name - _NEUTRAL)
    ]
    longest = {concept for length, concept, _ in matches if length == max(matches)[0]}
    if len(longest) != 1:
        return None
    specimen = next((name for name, signs in _SPECIMENS.items() if signs & words), "")
    return Guess(longest.pop(), specimen, "its name")


def _words(text: str) -> frozenset[str]:
    spaced = text.lower().replace("%", " pct ").replace("α", " alpha").replace("β", " beta")
    return frozenset(re.findall(r"[^\W_]+", spaced))


@cache
def _synonyms() -> list[tuple[str, frozenset[str]]]:
    text = files("orchestration.inspection").joinpath("synonyms.csv").read_text(encoding="utf-8")
    others = {row["concept"]: row["names"].split("|") for row in csv.DictReader(text.splitlines())}
    return [
        (row["concept"], _words(name))
        for row in seed_rows("concepts")
        for name in (row["concept"], *others.get(row["concept"], ()))
    ]
