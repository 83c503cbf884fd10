"""What the board's bands would flag, catch and miss, replayed on a site's daily landmarks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from scoring.board.thresholds import BoardSettings
from scoring.design import Floats, Mask, numbers
from scoring.fitting.cohort import Cohort
from scoring.fitting.samples import subgroups
from scoring.models.news2 import BANDS
from scoring.release import Release

# A patient is flagged at a priority if they have it or a higher one.
Priority = Literal["high", "raised"]
NEVER = np.inf


@dataclass(frozen=True)
class Workload:
    share_flagged: float
    flagged_a_day: float
    deaths: int
    # The deaths that were flagged at a landmark in their last 48 hours.
    caught: int
    # The median, among those, of the hours since the start of their unbroken run of flags.
    warning_hours: float


class Replay:
    """`census` is the number of patients with a landmark on a usual day."""

    def __init__(self, cohort: Cohort, release: Release | None, census: float) -> None:
        self.cohort, self.census = cohort, census
        self.risk = np.full(len(cohort), np.nan)
        if release:
            self.risk = numbers(cohort.scores(cohort.model, release), "risk")
        news2 = cohort.column("news2_at_least")
        self._by_news2 = {
            "high": news2 >= BANDS["high"],
            "raised": (news2 >= BANDS["medium"]) | (cohort.column("news2_worst_item") == 3),
        }
        self.share_unscored = float(np.mean(np.isnan(self.risk) & np.isnan(news2)))

    def flagged(self, priority: Priority, lowest_risk: float) -> Mask:
        return self._by_news2[priority] | (self.risk >= lowest_risk)

    def workload(
        self, priority: Priority, lowest_risk: float, rows: Mask | None = None
    ) -> Workload:
        """`rows` chooses whole stays. With `NEVER` as the lowest risk, NEWS2 alone decides."""
        days = self.cohort.rows[["admission", "died"]].assign(
            flagged=self.flagged(priority, lowest_risk), hours=self.cohort.column("hours_to_end")
        )
        share_of_all = 1.0 if rows is None else rows.mean()
        days = days if rows is None else days[rows]
        run = (~days["flagged"] | (days["admission"].diff() != 0)).cumsum()
        days["warning"] = days["hours"].where(days["flagged"]).groupby(run).transform("max")
        last = days[days["died"]]
        warnings = last[last["flagged"]].groupby("admission")["warning"].max()
        share = float(days["flagged"].mean())
        return Workload(
            share,
            share * share_of_all * self.census,
            last["admission"].nunique(),
            len(warnings),
            float(warnings.median()),
        )

    def subgroups(self) -> Iterator[tuple[str, Mask]]:
        for grouping, labels in subgroups(self.cohort.rows).items():
            for name in labels.cat.categories if labels.nunique() > 1 else ():
                if (rows := (labels == name).to_numpy()).any() and name != "no COVID-19":
                    yield f"{grouping}, {name}", rows

    def lowest_risk_for(self, priority: Priority, per_day: float) -> float | None:
        """Return the lowest round risk that flags no more than this, if NEWS2 leaves any room."""
        for lowest in _round_risks():
            if self.flagged(priority, lowest).mean() * self.census <= per_day:
                return float(lowest)
        return None


def lowest_risks(thresholds: BoardSettings) -> dict[Priority, float]:
    return {"high": thresholds.high_risk, "raised": thresholds.raised_risk}


def usual_census(cohort: Cohort) -> float:
    """Return the landmarks on the median patient-day, scaled up if the patients were sampled."""
    days: pd.Series = cohort.keys()["prediction_time"].dt.floor("D")
    history = cohort.history
    scale = 1 + history.unsampled_admissions / len(history.admissions)
    return float(days.map(days.value_counts()).median() * scale)


def _round_risks() -> Floats:
    """Every risk from 0.1% with two significant figures."""
    return np.concatenate([np.arange(10, 100) / scale for scale in (10_000, 1000, 100)])
