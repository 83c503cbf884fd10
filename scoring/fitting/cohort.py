"""The rows of a study, with every exclusion counted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from scoring.apply import score
from scoring.design import Mask, numbers
from scoring.estimators.design import Floats, Ints, chunks
from scoring.fitting.history import SiteHistory
from scoring.registry import MODELS, RISK_MODELS
from scoring.release import Release
from scoring.specification import RiskModel

_RESULTS = ["status", "reason", "risk", "linear_predictor", "points"]
_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Exclusion:
    """One reason for leaving rows out.

    `admissions` counts the stays that it left with no row, and `deaths` those that ended in death.
    """

    reason: str
    admissions: int
    rows: int
    deaths: int = 0
    # Whether scoring would give these rows no result, though they are in the model's cohort.
    is_unscored: bool = False


@dataclass(frozen=True)
class Cohort:
    """`rows` describes each admission or landmark. Its index is a position in the model's mart.

    The features stay in the mart until they are asked for, so an exclusion copies little.
    """

    history: SiteHistory
    model: str
    rows: pd.DataFrame
    exclusions: tuple[Exclusion, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def specification(self) -> RiskModel:
        return RISK_MODELS[self.model]

    @property
    def died(self) -> Floats:
        return self.rows["died"].to_numpy(np.float64)

    @property
    def patients(self) -> Ints:
        return self.rows["patient"].to_numpy()

    @property
    def admissions(self) -> int:
        return int(self.rows["admission"].nunique())

    @property
    def deaths(self) -> int:
        """Distinct deaths, though one death may follow two landmarks."""
        return int(self.rows["admission"][self.rows["died"]].nunique())

    @property
    def deaths_in_stay(self) -> int:
        """Deaths at any time in the stay, whatever the model's horizon."""
        return int(self.rows["admission"][self.rows["died_in_stay"]].nunique())

    @property
    def period(self) -> tuple[date, date]:
        return self.rows["date"].min().date(), self.rows["date"].max().date()

    def part(self, rows: ArrayLike) -> "Cohort":
        """Return the chosen rows as a new cohort, with no exclusions."""
        return replace(self, rows=self.rows[np.asarray(rows, bool)], exclusions=())

    def without(self, rows: ArrayLike, reason: str) -> "Cohort":
        if not (leaving := np.asarray(rows, bool)).any():
            return self
        kept = self.part(~leaving)
        exclusion = Exclusion(
            reason,
            self.admissions - kept.admissions,
            int(leaving.sum()),
            self.deaths_in_stay - kept.deaths_in_stay,
        )
        return replace(kept, exclusions=(*self.exclusions, exclusion))

    def without_reasons(self, reasons: pd.Series) -> "Cohort":
        """Exclude each row that has a reason, counting it under its first if it has several."""
        first = reasons.dropna().astype("str").str.replace("; .*", "", regex=True)
        cohort = self
        for reason in sorted(first.unique()):
            cohort = cohort.without(cohort.rows.index.isin(first.index[first == reason]), reason)
        return cohort

    def features(self) -> Iterator[pd.DataFrame]:
        """The mart's rows, in order and in batches. An empty cohort gives one empty batch."""
        for batch in chunks(max(len(self), 1), _BATCH_ROWS):
            yield self._mart.iloc[self.rows.index[batch]]

    @property
    def _mart(self) -> pd.DataFrame:
        history = self.history
        return history.landmarks if MODELS[self.model].at_landmarks else history.admissions

    def column(self, name: str) -> Floats:
        """One of the mart's numeric columns, for these rows."""
        return numbers(self._mart, name)[self.rows.index]

    def keys(self) -> pd.DataFrame:
        """Each row's `admission_id` and `prediction_time`, under a new index."""
        names = {"admission_id": "admission_id"}
        names[self.specification.rows[0].time_column] = "prediction_time"
        keys = self._mart[list(names)].rename(columns=names)
        return keys.iloc[self.rows.index].reset_index(drop=True)

    def has_least_data(self) -> Mask:
        """Which rows have enough for any release of the model to say something."""
        least = self.specification.least_data
        return ~np.isnan(self.column(least.column)) if least else np.ones(len(self), bool)

    def inputs(self, release: Release) -> Iterator[pd.DataFrame]:
        """The features, with any levels and slopes under this release's mixed models."""
        for batch in self.features():
            yield release.parameters.with_derived_columns(batch, self.history.trajectories)

    def scores(self, model: str, release: Release | None = None) -> pd.DataFrame:
        """Score each row exactly as the daily job does."""
        history = self.history
        parts = [
            score(
                model,
                batch,
                release,
                trajectories=history.trajectories,
                absent=history.faults,
                exposures=history.exposures,
                explain=False,
            ).scores[_RESULTS]
            for batch in self.features()
        ]
        return pd.concat(parts).set_axis(self.rows.index)

    def scored_by(self, release: Release, needing: str) -> tuple["Cohort", pd.DataFrame]:
        """Exclude the rows whose score lacks `needing`. Also return every row's score."""
        scores = self.scores(self.model, release)
        reasons = scores["reason"].mask(
            scores["status"] == "withheld", "withheld: " + scores["reason"]
        )
        cohort = self.without_reasons(reasons.where(scores[needing].isna()))
        added = (
            replace(each, is_unscored=True) for each in cohort.exclusions[len(self.exclusions) :]
        )
        return replace(cohort, exclusions=(*self.exclusions, *added)), scores
