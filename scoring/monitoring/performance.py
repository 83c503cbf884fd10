"""One release's measures over one period, for everyone and by subgroup."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaincinv

from scoring.estimators.clusters import sum_covariance
from scoring.evaluation.calibration import calibration_measures
from scoring.evaluation.discrimination import auroc
from scoring.evaluation.inputs import UndefinedMeasureError
from scoring.evaluation.intervals import Estimate, wilson
from scoring.fitting.samples import subgroups

# With fewer deaths, intervals that rest on a normal approximation are far too narrow.
FEWEST_DEATHS = 10


def performance(scores: pd.DataFrame) -> pd.DataFrame:
    """`scores` comes from `with_outcomes`, and has the columns that `subgroups` reads."""
    rows = scores[["has_result", "is_judged", "died", "risk", "linear_predictor"]].assign(
        patient=pd.factorize(scores["patient_id"], sort=True)[0],
        admission=pd.factorize(scores["admission_id"])[0],
    )
    groupings = {"Everyone": pd.Series("everyone", rows.index)}
    groupings |= subgroups_of(scores)
    return pd.DataFrame(
        {"subgroup_kind": kind, "subgroup": name, **_measures(group)}
        for kind, labels in groupings.items()
        for name, group in rows.groupby(labels.to_numpy())
    )


def subgroups_of(scores: pd.DataFrame) -> dict[str, pd.Series]:
    return subgroups(scores.astype({"hospital": "category"}))


def judged_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Return the scores to judge: those with a risk or, if the release only ranks, all."""
    judged = scores[scores["is_judged"]]
    return judged.dropna(subset="risk") if judged["risk"].notna().any() else judged


def auroc_of(judged: pd.DataFrame) -> Estimate | None:
    if deaths_in(judged) >= FEWEST_DEATHS:
        with suppress(UndefinedMeasureError):
            return auroc(judged["died"], judged["linear_predictor"], judged["patient"])
    return None


def calibration_of(judged: pd.DataFrame) -> dict[str, Estimate]:
    """Return those measures of calibration that the number of deaths can support."""
    if not judged["risk"].sum():
        return {}
    if (deaths := deaths_in(judged)) < FEWEST_DEATHS:
        return {"observed_over_expected": _exact_ratio(judged, deaths)}
    return calibration_measures(judged["died"], judged["risk"], judged["patient"])


def as_columns(estimates: Mapping[str, Estimate]) -> dict[str, float]:
    return {
        name + suffix: figure
        for name, each in estimates.items()
        for suffix, figure in {"": each.value, "_low": each.low, "_high": each.high}.items()
    }


def deaths_in(judged: pd.DataFrame) -> int:
    return judged["patient"][judged["died"]].nunique()


def _exact_ratio(judged: pd.DataFrame, deaths: int) -> Estimate:
    """Return observed over expected deaths, with exact Poisson limits for distinct deaths."""
    observed, expected = judged["died"].sum(), judged["risk"].sum()
    # A death can follow two daily landmarks, but only one admission score.
    scores_per_death = (
        observed / deaths if deaths else min(judged["patient"].value_counts().max(), 2)
    )
    low = gammaincinv(deaths, 0.025) if deaths else 0.0
    high = gammaincinv(deaths + 1, 0.975)
    return Estimate(observed / expected, *(n * scores_per_death / expected for n in (low, high)))


def _share_scored(rows: pd.DataFrame) -> Estimate:
    """Return the share with a result, and Wilson's interval for the effective sample size."""
    has_result = rows["has_result"].to_numpy(float)
    share, size = has_result.mean(), rows["patient"].nunique()
    variance = sum_covariance((has_result - share)[None] / len(rows), rows["patient"])[0, 0]
    if variance > 0:
        size = min(share * (1 - share) / variance, len(rows))
    return Estimate(share, *map(float, wilson(share, np.asarray(size, float))))


def _measures(rows: pd.DataFrame) -> dict[str, Any]:
    judged = judged_scores(rows)
    found = {"share_scored": _share_scored(rows)}
    if gives_risks := judged["risk"].notna().any():
        found |= calibration_of(judged)
    if area := auroc_of(judged):
        found["auroc"] = area
    return {
        "live_scores": len(rows),
        "scores_waiting": (rows["has_result"] & ~rows["is_judged"]).sum(),
        "scores_judged": len(judged),
        "admissions_judged": judged["admission"].nunique(),
        "observed_deaths": judged["died"].sum(),
        "expected_deaths": judged["risk"].sum() if gives_risks else np.nan,
        **as_columns(found),
    }
