"""How a release does on patients that it has not seen, alone and beside other scores."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scoring.design import Floats, numbers
from scoring.disclosure import SMALLEST_CELL
from scoring.estimators.errors import FitError
from scoring.estimators.logistic import fit_logistic
from scoring.evaluation.calibration import (
    BinnedCalibration,
    SmoothCalibration,
    binned_calibration,
    smooth_calibration,
)
from scoring.evaluation.discrimination import (
    DiscriminationCurve,
    compare_auroc,
    discrimination_curve,
)
from scoring.evaluation.intervals import Estimate
from scoring.evaluation.summary import ranking_measures, risk_measures, scaled_brier_gain
from scoring.evaluation.thresholds import NetBenefit, ThresholdRow, net_benefit, threshold_table
from scoring.fitting.cohort import Cohort
from scoring.fitting.eligibility import unseen
from scoring.fitting.samples import subgroups
from scoring.follow_up import Event
from scoring.parameters.linear import CutOffParameters
from scoring.registry import MODELS
from scoring.release import Release

ACTIVE, FOREST, NEWS2_AND_AGE = "active_release", "random_forest", "news2_and_age"
# Where nearly all the risks lie, and so what the second calibration plot shows.
LOW_RISKS = 0.3


@dataclass(frozen=True)
class Performance:
    """The measures of one sample, which has none if it has too few deaths or survivors."""

    admissions: int
    deaths: int
    measures: dict[str, Estimate]


@dataclass(frozen=True)
class RiskCurves:
    smooth: SmoothCalibration
    tenths: BinnedCalibration
    low_risks: BinnedCalibration
    net_benefit: NetBenefit
    # Each rule, with its table, unless it flags or passes too few rows to show.
    thresholds: list[tuple[str, ThresholdRow | None]]


@dataclass(frozen=True)
class Coverage:
    """The shares that got a result, of the rows and deaths that had any data to go on."""

    rows: float
    deaths: float


@dataclass(frozen=True)
class Assessment:
    overall: Performance
    subgroups: dict[str, dict[str, Performance]]
    # Against each other score, on the rows that both could score.
    comparators: dict[str, Performance]
    discrimination: DiscriminationCurve | None = None
    curves: RiskCurves | None = None
    must_match_active: bool = False
    coverage: Coverage | None = None
    # The same measures, and NEWS2 and age, of the scores that runs made at their as-of times.
    as_of: "Assessment | None" = None


def assess(
    cohort: Cohort, release: Release, result: Floats, seed: int, forest: Floats | None = None
) -> Assessment:
    """`result` holds each row's risk or, if the release only ranks, its linear predictor."""
    is_risk = release.gives_risks
    overall = _performance(cohort, result, is_risk, seed)
    if not overall.measures:
        return Assessment(overall, {}, {})
    groups = {
        grouping: {
            name: _performance(cohort.part(rows), result[rows], is_risk)
            for name in labels.cat.categories
            if (rows := (labels == name).to_numpy()).any() and name != "no COVID-19"
        }
        for grouping, labels in subgroups(cohort.rows).items()
    }
    news2 = cohort.column(release.specification.fitting.news2_column)
    others: dict[str, tuple[Floats, Floats | None]] = {
        NEWS2_AND_AGE: (news2_and_age(cohort, news2), None),
        **{
            name: (_points(cohort, name), None)
            for name in release.specification.fitting.comparators
        },
    }
    if in_use := _release_in_use(cohort, release):
        others[ACTIVE] = in_use[:2]
    if forest is not None:
        others[FOREST] = forest, forest
    comparators = {
        name: _compare(cohort, result, rank, risk if is_risk else None)
        for name, (rank, risk) in others.items()
    }
    curves = _curves(cohort, release, result) if is_risk else None
    discrimination, must_match = (
        discrimination_curve(cohort.died, result),
        bool(in_use and in_use[2]),
    )
    return Assessment(overall, groups, comparators, discrimination, curves, must_match)


def coverage_of(cohort: Cohort, release: Release, scores: pd.DataFrame) -> Coverage:
    """`cohort` is the test sample before any row was left out for want of a score."""
    is_due = cohort.has_least_data() | (release.needs == "nothing")
    if release.gives_risks:
        is_due &= (scores["status"] != "rank_only").to_numpy()
    due, scored = cohort.part(is_due), cohort.part(is_due & scores["linear_predictor"].notna())
    return Coverage(len(scored) / max(len(due), 1), scored.deaths / max(due.deaths, 1))


def assess_as_of_scores(cohort: Cohort, release: Release, seed: int) -> Assessment | None:
    """Judge the stored as-of scores of the cohort's stays, if there are any with an outcome."""
    stored, column = cohort.history.as_of_scores, result_column(release)
    if stored.empty:
        return None
    stays = cohort.rows.drop_duplicates("admission")[
        ["admission", "patient", "age", "died_in_stay"]
    ]
    ids = cohort.history.admissions["admission_id"].to_numpy()[stays["admission"]]
    rows = stored.dropna(subset=column).merge(stays.assign(admission_id=ids), on="admission_id")
    if release.horizon_hours:
        rows = rows[~rows["event"].isin([Event.PENDING, Event.UNKNOWN])]
    rows["died"] = rows["event"] == Event.DEATH if release.horizon_hours else rows["died_in_stay"]
    if rows.empty:
        return None
    shown, result = replace(cohort, rows=rows), numbers(rows, column)
    yardstick = _compare(shown, result, news2_and_age(shown, numbers(rows, "news2")), None)
    overall = _performance(shown, result, release.gives_risks, seed)
    return Assessment(overall, {}, {NEWS2_AND_AGE: yardstick})


def result_column(release: Release) -> str:
    return "risk" if release.gives_risks else "linear_predictor"


def news2_and_age(cohort: Cohort, news2: Floats) -> Floats:
    """Return the risk from a logistic model of these two. Fitted to these rows, it is flattered."""
    x = np.column_stack([news2, numbers(cohort.rows, "age")])
    known, risk = ~np.isnan(x).any(axis=1), np.full(len(x), np.nan)
    with suppress(FitError):
        risk[known] = fit_logistic(x[known], cohort.died[known]).risk(x[known])
    return risk


def _performance(
    cohort: Cohort, result: Floats, is_risk: bool, seed: int | None = None
) -> Performance:
    arrays, measures = (cohort.died, result, cohort.patients), {}
    if _can_show(cohort):
        measures = risk_measures(*arrays, seed=seed) if is_risk else ranking_measures(*arrays)
    return Performance(cohort.admissions, cohort.deaths, measures)


def _can_show(cohort: Cohort) -> bool:
    return min(cohort.deaths, cohort.admissions - cohort.deaths) >= SMALLEST_CELL


def _release_in_use(cohort: Cohort, release: Release) -> tuple[Floats, Floats | None, bool] | None:
    """Return its ranking, its risk if that is of the same outcome, and whether it is a yardstick.

    Both are NaN for the patients that it was fitted to, whom trees all but memorise. A release
    that cannot score half of the deaths is no yardstick for one that can.
    """
    active = cohort.history.active.get(release.model)
    if active is None or active.release_id == release.release_id:
        return None
    scores = cohort.scores(release.model, active)
    is_yardstick = 2 * cohort.part(scores["linear_predictor"].notna()).deaths >= cohort.deaths
    new = unseen(cohort, cohort.history.active_trainings.get(release.model, ()))
    scores = scores.loc[new.rows.index].reindex(cohort.rows.index)
    risk = numbers(scores, "risk") if active.horizon_hours == release.horizon_hours else None
    return numbers(scores, "linear_predictor"), risk, is_yardstick


def _points(cohort: Cohort, name: str) -> Floats:
    """Return a points score at each row. A landmark takes an admission's once that is known."""
    if not cohort.specification.at_landmarks or MODELS[name].at_landmarks:
        return cohort.scores(name)["points"].to_numpy()
    history, stay = cohort.history, cohort.rows["admission"].to_numpy()
    stays = Cohort(history, name, pd.DataFrame(index=np.unique(stay)))
    known_at = history.admissions[MODELS[name].rows[0].time_column].to_numpy()[stay]
    now = history.landmarks["prediction_time"].to_numpy()[cohort.rows.index]
    return np.where(known_at <= now, stays.scores(name)["points"].loc[stay], np.nan)


def _compare(cohort: Cohort, own: Floats, rank: Floats, risk: Floats | None) -> Performance:
    both, measures = cohort.part(ranked := ~np.isnan(rank)), {}
    if _can_show(both):
        measures = compare_auroc(both.died, own[ranked], rank[ranked], both.patients)
        if risk is not None and _can_show(part := cohort.part(rows := ~np.isnan(risk))):
            gain = scaled_brier_gain(part.died, own[rows], risk[rows], part.patients)
            measures["scaled_brier_gain"] = gain
    return Performance(both.admissions, both.deaths, measures)


def _curves(cohort: Cohort, release: Release, risk: Floats) -> RiskCurves:
    died, parameters = cohort.died, release.parameters
    news2 = cohort.column(release.specification.fitting.news2_column)
    has_news2, rules = ~np.isnan(news2), []
    if isinstance(parameters, CutOffParameters) and parameters.cut_offs and has_news2.any():
        tables = threshold_table(died, risk, parameters.cut_offs)
        matches = threshold_table(died[has_news2], news2[has_news2], (4, 5, 6))
        for row, match in zip(tables, matches, strict=True):
            rules += [(f"Risk ≥ {row.threshold:.1%}", row), (f"NEWS2 ≥ {match.threshold:g}", match)]
    else:
        thresholds = release.specification.fitting.thresholds
        tables = threshold_table(died, risk, thresholds, inclusive=False)
        rules = [(f"Risk > {row.threshold:.0%}", row) for row in tables]
    return RiskCurves(
        smooth_calibration(died, risk),
        binned_calibration(died, risk),
        binned_calibration(died, risk, (0, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, LOW_RISKS)),
        net_benefit(died, risk),
        [(rule, row if _is_showable(row) else None) for rule, row in rules],
    )


def _is_showable(row: ThresholdRow) -> bool:
    flagged = row.true_positives + row.false_positives
    return min(flagged, row.true_negatives + row.false_negatives) >= SMALLEST_CELL
