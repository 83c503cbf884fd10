"""Recording true values as rows, in each hospital's codes and units, with rare junk values."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from orchestration.synthetic.arrays import chance, constant, words
from orchestration.synthetic.simulation import Simulation


class Notation(NamedTuple):
    """A code and its unit. What is written is the canonical value × `scale` + `shift`."""

    code: str
    unit: str | None = None
    decimals: int = 0
    scale: float = 1.0
    shift: float = 0.0


class Quantity(NamedTuple):
    """A measured quantity: the first hospital's notation, and the second's if it differs."""

    first: Notation
    second: Notation | None = None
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


class Recorder:
    """Collects the observations of a simulation's stays."""

    def __init__(self, simulation: Simulation, rng: np.random.Generator) -> None:
        self.simulation = simulation
        self.rng = rng
        self.tables: list[pa.Table] = []

    def patient_effect(self, spread: float) -> np.ndarray:
        """Draw, for each stay, the offset of the patient's own level from the mean."""
        return self.rng.normal(0, spread, len(self.simulation.stays))

    def numbers(
        self,
        quantity: Quantity,
        stay: np.ndarray,
        at: np.ndarray,
        values: np.ndarray,
        **extra: np.ndarray,
    ) -> None:
        """Chart values given in the canonical unit. `extra` holds further columns."""
        second = self.simulation.stays.site[stay] == 1
        notations = (quantity.first, quantity.second or quantity.first)
        written = np.where(second, *(_convert(values, s) for s in reversed(notations)))
        text = pa.array(written).cast(pa.string())
        if quantity.detection_limit is not None:
            limits = [f"<{_convert(np.array(quantity.detection_limit), s):g}" for s in notations]
            text = pc.if_else(values < quantity.detection_limit, words(limits, second), text)
        junk = chance(self.rng, _JUNK_SHARE, len(stay))
        junk_values = words(_JUNK, self.rng.integers(0, len(_JUNK), junk.sum()))
        self._add(
            stay,
            at,
            code=words([s.code for s in notations], second),
            value=pc.replace_with_mask(text, pa.array(junk), junk_values),
            unit=words([s.unit for s in notations], second),
            specimen=constant(quantity.specimen, len(stay)),
            **extra,
        )

    def coded(
        self, code: str, stay: np.ndarray, at: np.ndarray, values: pa.Array, **extra: np.ndarray
    ) -> None:
        self._add(stay, at, code=constant(code, len(stay)), value=values, **extra)

    def _add(self, stay: np.ndarray, at: np.ndarray, **columns: pa.Array | np.ndarray) -> None:
        self.tables.append(pa.table({"stay": stay.astype(np.int32), "observed_at": at, **columns}))


def _convert(values: np.ndarray, notation: Notation) -> np.ndarray:
    return np.round(values.astype(np.float64) * notation.scale + notation.shift, notation.decimals)
