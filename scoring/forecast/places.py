"""The places that are forecast: each ward, each hospital, and the whole site."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scoring.estimators.design import Floats

# The name of no ward, of no hospital, and of the site.
UNNAMED = ""
WARD, HOSPITAL, SITE = "ward", "hospital", "site"
KEY = ["horizon_hours", "level", "place"]


@dataclass(frozen=True)
class Places:
    wards: pd.Index
    hospital_of: Mapping[str, str]

    @cached_property
    def _ward_hospitals(self) -> np.ndarray:
        # A ward that has closed is in no list, but a site with one hospital leaves no doubt.
        named = set(self.hospital_of.values())
        otherwise = min(named) if len(named) == 1 else UNNAMED
        return np.array([self.hospital_of.get(ward, otherwise) for ward in self.wards], object)

    @cached_property
    def hospitals(self) -> pd.Index:
        return pd.Index(sorted({*self._ward_hospitals, *self.hospital_of.values()}), dtype="str")

    @cached_property
    def in_hospital(self) -> Floats:
        """1 where a ward (row) is in a hospital (column)."""
        return (self._ward_hospitals[:, None] == self.hospitals.to_numpy(object)).astype(float)

    @cached_property
    def totals(self) -> Floats:
        """Multiplying by this turns figures by ward into figures for each row of `names`."""
        return np.c_[np.eye(len(self.wards)), self.in_hospital, np.ones(len(self.wards))]

    @cached_property
    def names(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "level": [WARD] * len(self.wards) + [HOSPITAL] * len(self.hospitals) + [SITE],
                "place": [*self.wards, *self.hospitals, UNNAMED],
                "hospital": [*self._ward_hospitals, *self.hospitals, UNNAMED],
            },
            dtype="str",
        )
