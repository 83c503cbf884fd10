"""Applying models to a batch, each row with the release that covers its time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from orchestration.core.errors import WardcastError
from orchestration.ledger.releases import Coverage
from orchestration.steps.scores.batches import Batch
from scoring.apply import Scores, columns_needed, score
from scoring.blup import TRAJECTORY_COLUMNS
from scoring.faults import Fault
from scoring.registry import MODELS
from scoring.release import Release
from scoring.specification import TRAJECTORIES, Model, Rows


@dataclass(frozen=True)
class Applied:
    model: str
    release: Release | None
    result: Scores


def apply_models(
    batch: Batch,
    as_of: datetime,
    coverages: Mapping[str, list[Coverage]],
    absent: Mapping[str, Fault],
    exposures: pd.DataFrame,
) -> Iterator[Applied]:
    trajectories = batch.read(TRAJECTORY_COLUMNS, "{marts}." + TRAJECTORIES)
    # Models that read the same tables share one reading.
    readers: dict[tuple[str, str | None], list[Model]] = {}
    for model in map(MODELS.__getitem__, coverages):
        for rows in model.rows:
            readers.setdefault((rows.mart, model.dbt_model), []).append(model)
    for (mart, dbt_model), models in readers.items():
        rows = models[0].rows_in(mart)
        columns = {rows.coverage_column} | {
            column
            for model in models
            for coverage in coverages[model.name]
            for column in columns_needed(model.name, coverage.release, mart)
        }
        features = _read_features(batch, rows, dbt_model, columns)
        times = features[rows.coverage_column].fillna(as_of)
        for model in models:
            for release, covered in _by_release(times, coverages[model.name]):
                result = score(
                    model.name,
                    features[covered],
                    release,
                    trajectories=trajectories,
                    absent=absent,
                    exposures=exposures,
                )
                yield Applied(model.name, release, result)


def _read_features(
    batch: Batch, rows: Rows, dbt_model: str | None, columns: set[str]
) -> pd.DataFrame:
    """Read a mart, with a score's own dbt model joined to it. The model's columns prevail.

    The mart decides which rows there are, so a row that the model leaves out has missing inputs.
    """
    mart, keys = "{marts}." + rows.mart, list(rows.keys)
    if dbt_model is None:
        return batch.read(sorted(columns), mart)
    own = batch.read(["*"], "{marts}." + dbt_model)
    if not set(keys) <= set(own) or own.duplicated(keys).any():
        raise WardcastError(f"marts.{dbt_model} must have one row for each {', '.join(keys)}.")
    own = own.drop(columns=["patient_id", "ended_at"], errors="ignore")
    features = batch.read(sorted(columns - set(own) | set(keys)), mart)
    return features.merge(own, how="left", on=keys)


def _by_release(
    times: pd.Series, coverages: list[Coverage]
) -> Iterator[tuple[Release | None, pd.Series]]:
    """Yield each release with the rows that it covers, if there are any."""
    remaining = pd.Series(True, index=times.index)
    for coverage in reversed(coverages):
        covered = remaining & (times > coverage.after) if coverage.after else remaining
        remaining = remaining & ~covered
        if covered.any():
            yield coverage.release, covered
