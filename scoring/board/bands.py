"""The band of a risk: by the site's thresholds for the 48-hour model, or else by the release's."""

from collections.abc import Mapping

import pandas as pd

from scoring.board.thresholds import BoardSettings
from scoring.release import Release


def site_bands(thresholds: BoardSettings) -> Mapping[str, float]:
    return {"low": 0, "raised": thresholds.raised_risk, "high": thresholds.high_risk}


def bands_of(release: Release, thresholds: BoardSettings) -> Mapping[str, float]:
    if release.specification.fitting.orders_the_board:
        return site_bands(thresholds)
    return release.parameters.bands()


def banded(risk: pd.Series, bands: Mapping[str, float]) -> pd.Series:
    """`bands` has each band's lowest risk, mildest first. No risk has no band."""
    band = pd.Series(None, risk.index, dtype="str")
    for name, lowest in bands.items():
        band = band.mask(risk >= lowest, name)
    return band
