"""Applying every model to a batch, each row with the release that covers its time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from orchestration.ledger.releases import Coverage
from orchestration.steps.scores.batches import Batch
from scoring.apply import ADMISSIONS, LANDMARKS, TRAJECTORIES, Scores, columns_needed, score
from scoring.faults import Fault
from scoring.release import Release
from scoring.withholding import withhold

_MODELS = {
    LANDMARKS: ("dynamic_48h", "news2"),
    ADMISSIONS: ("news2", "carm_n", "carm_nb", "isaric_4c", "day_4"),
}


@dataclass(frozen=True)
class Applied:
    model: str
    release: Release | None
    result: Scores


def apply_models(
    batch: Batch,
    as_of: datetime,
    coverages: Mapping[str, list[Coverage]],
    faults: Mapping[str, Fault],
    exposures: pd.DataFrame,
) -> Iterator[Applied]:
    trajectories = batch.read(
        columns_needed("day_4", None, TRAJECTORIES), "{marts}." + TRAJECTORIES
    )
    for mart, models in _MODELS.items():
        time_column = "prediction_time" if mart == LANDMARKS else "ended_at"
        columns = {time_column} | {
            column
            for model in models
            for coverage in coverages[model]
            for column in columns_needed(model, coverage.release, mart)
        }
        features = batch.read(sorted(columns), "{marts}." + mart)
        times = features[time_column].fillna(as_of)
        for model in models:
            unclaimed = pd.Series(True, index=features.index)
            for coverage in reversed(coverages[model]):
                rows = unclaimed & (times > coverage.after) if coverage.after else unclaimed
                unclaimed = unclaimed & ~rows
                if rows.any():
                    result = score(
                        model,
                        features[rows],
                        coverage.release,
                        trajectories=trajectories,
                        withheld=faults,
                    )
                    result = withhold(result, model, features[rows], coverage.release, exposures)
                    yield Applied(model, coverage.release, result)
