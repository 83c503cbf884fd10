"""Scoring the shadow releases, whose revisions no ward sees."""

from collections.abc import Mapping
from datetime import datetime

import pandas as pd

from orchestration.core.site import Site
from orchestration.ledger.releases import Coverage
from orchestration.steps.scores.applying import apply_models
from orchestration.steps.scores.batches import Batch
from scoring.apply import Scores
from scoring.board.bands import banded, bands_of
from scoring.faults import Fault
from scoring.release import Release


def shadow_scores(
    site: Site,
    batch: Batch,
    release: Release,
    as_of: datetime,
    absent: Mapping[str, Fault],
    exposures: pd.DataFrame,
) -> list[Scores]:
    """Score all of the batch's rows, each with the band that the board would give it."""
    bands, everything = bands_of(release, site.settings.board), [Coverage(release, None)]
    results = apply_models(batch, as_of, {release.model: everything}, absent, exposures)
    return [
        Scores(scores.assign(band=banded(scores["risk"], bands)), each.result.inputs[:0])
        for each in results
        if len(scores := each.result.scores)
    ]
