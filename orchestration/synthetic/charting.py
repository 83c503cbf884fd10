"""How a true value becomes a row: each hospital's codes and units, and the odd slip."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.synthetic.arrays import chance, constant, words
from orchestration.synthetic.story import Story


class Spelling(NamedTuple):
    """A code and its unit. What is written is the canonical value × `scale` + `shift`."""

    code: str
    unit: str | None = None
    decimals: int = 0
    scale: float = 1.0
    shift: float = 0.0


class Measure(NamedTuple):
    """How the first hospital writes a quantity, and the second if it differs."""

    first: Spelling
    second: Spelling | None = None
    specimen: str | None = None
    detection_limit: float | None = None


# Rows with these codes carry no unit or specimen: only codes.csv gives them.
LOCAL_CODES = (
    ("CREA", "creatinine", "mg/dL", "blood"),
    ("CRPQ", "crp", "mg/L", "blood"),
    ("PULSE", "heart_rate", "/min", ""),
    ("VBG-PH", "ph", "", "venous"),
)
_JUNK = ("haemolysed", "see note", "-1", "?")
_JUNK_SHARE = 0.0003


def write_codes(path: Path) -> None:
    """Write the site's `codes.csv`, which maps the hospital's local codes, to `path`."""
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("code", "concept", "unit", "specimen"), *LOCAL_CODES])


class Chart:
    """Collects the observations of a story's stays."""

    def __init__(self, story: Story, rng: np.random.Generator) -> None:
        self.story = story
        self.rng = rng
        self.tables: list[pa.Table] = []

    def personal(self, spread: float) -> np.ndarray:
        """For each stay, how far the patient's own level lies from the usual."""
        return self.rng.normal(0, spread, len(self.story.stays))

    def numbers(
        self,
        measure: Measure,
        stay: np.ndarray,
        at: np.ndarray,
        values: np.ndarray,
        **extra: np.ndarray,
    ) -> None:
        """Chart values given in the canonical unit. `extra` holds further columns."""
        second = self.story.stays.site[stay] == 1
        spellings = (measure.first, measure.second or measure.first)
        written = np.where(second, *(_convert(values, s) for s in reversed(spellings)))
        text = pa.array(written).cast(pa.string())
        if measure.detection_limit is not None:
            limits = [f"<{_convert(np.array(measure.detection_limit), s):g}" for s in spellings]
            text = pc.if_else(values < measure.detection_limit, words(limits, second), text)
        junk = chance(self.rng, _JUNK_SHARE, len(stay))
        slips = words(_JUNK, self.rng.integers(0, len(_JUNK), junk.sum()))
        self._add(
            stay,
            at,
            code=words([s.code for s in spellings], second),
            value=pc.replace_with_mask(text, pa.array(junk), slips),
            unit=words([s.unit for s in spellings], second),
            specimen=constant(measure.specimen, len(stay)),
            **extra,
        )

    def coded(
        self, code: str, stay: np.ndarray, at: np.ndarray, values: pa.Array, **extra: np.ndarray
    ) -> None:
        self._add(stay, at, code=constant(code, len(stay)), value=values, **extra)

    def _add(self, stay: np.ndarray, at: np.ndarray, **columns: pa.Array | np.ndarray) -> None:
        self.tables.append(pa.table({"stay": stay.astype(np.int32), "observed_at": at, **columns}))


def _convert(values: np.ndarray, spelling: Spelling) -> np.ndarray:
    return np.round(values.astype(np.float64) * spelling.scale + spelling.shift, spelling.decimals)
