"""Score a mart with one model: every row gets a result, or a reason for having none."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import pandas as pd

from scoring import points, regression
from scoring.blup import TRAJECTORY_COLUMNS
from scoring.calculation import Calculation
from scoring.catalogue import ITEMS, MODELS
from scoring.design import Mask, numbers
from scoring.drivers import main_drivers
from scoring.faults import Fault
from scoring.notes import Notes, as_text, joined, texts
from scoring.release import Release

__all__ = ["Fault", "Scores", "columns_needed", "main_drivers", "score"]

LANDMARKS, ADMISSIONS, TRAJECTORIES = "landmark_features", "admission_features", "lab_trajectories"
_MARTS = {
    "dynamic_48h": (LANDMARKS,),
    "news2": (LANDMARKS, ADMISSIONS),
    "day_4": (ADMISSIONS, TRAJECTORIES),
}


@dataclass(frozen=True)
class Scores:
    """`scores` has a row for each row of the features, in their order.

    `inputs` explains each row that is `scored` or `rank_only`: its `row` is a position in
    `scores`, and its contributions add up to that row's linear predictor or points.
    `scoring.catalogue.input_named` gives each `term` its label and unit.
    """

    scores: pd.DataFrame
    inputs: pd.DataFrame


def columns_needed(model: str, release: Release | None, mart: str) -> list[str]:
    """The columns of a mart, such as "landmark_features", that `score` reads."""
    _check_arguments(model, release, mart)
    if mart == TRAJECTORIES:
        return list(TRAJECTORY_COLUMNS)
    columns = ["admission_id", "patient_id"]
    if mart == ADMISSIONS:
        columns += [f"{model}_time", f"{model}_ineligible_reason"]
    elif model == "news2":
        columns += ["kind", "prediction_time", "age", "news2_later_alert"]
    else:
        columns += ["kind", "prediction_time", "ineligible_reason"]

    variables = []
    if model in ITEMS:
        variables = [item.variable for item in ITEMS[model]]
        columns += [model, *(item.points_column for item in ITEMS[model])]
    elif release is not None:
        variables = regression.variables_used(release)
        columns += regression.rule_columns(release)
    columns += [variable.column for variable in variables if variable.test is None]
    columns += [caveat.column for variable in variables for caveat in variable.caveats]
    return list(dict.fromkeys(columns))


def _check_arguments(model: str, release: Release | None, mart: str) -> None:
    if model not in MODELS:
        raise ValueError(f"unknown model {model!r}; expected one of {', '.join(MODELS)}")
    if release is not None and release.model != model:
        raise ValueError(f"a {release.model} release cannot score {model}")
    if mart not in (marts := _MARTS.get(model, (ADMISSIONS,))):
        raise ValueError(f"{model} reads {' and '.join(marts)}, not {mart}")


def score(
    model: str,
    features: pd.DataFrame,
    release: Release | None,
    *,
    trajectories: pd.DataFrame | None = None,
    withheld: Mapping[str, Fault] = MappingProxyType({}),
    explain: bool = True,
) -> Scores:
    """Apply a model to rows of `landmark_features`, which have a `kind`, or `admission_features`.

    `release` is None for NEWS2 and 4C, and for a model that has no release. `day_4` also needs
    `trajectories`. `withheld` holds the absent feeds by name. A row's result does not depend, in
    any bit, on the other rows. Without `explain`, `inputs` is left empty.
    """
    at_landmarks = "kind" in features.columns
    needed = columns_needed(model, release, LANDMARKS if at_landmarks else ADMISSIONS)
    if lacking := [column for column in needed if column not in features.columns]:
        raise ValueError(f"{model} needs columns that the features lack: {', '.join(lacking)}")
    features = features[needed].reset_index(drop=True)
    length = len(features)
    scores = _keys(model, features, at_landmarks)

    no_release = Notes(length)
    if model in ITEMS:
        calculation = points.calculate(model, features, at_landmarks=at_landmarks)
    elif release is not None:
        calculation = regression.calculate(release, features, trajectories)
    else:
        calculation = Calculation(length)
        no_release.add(f"no release of {model} is in use", calculation.everywhere())

    status, reason = _first_that_applies(
        not_eligible=_ineligible_reasons(model, features, at_landmarks),
        no_release=no_release.text(),
        withheld=_faults(calculation, withheld, scores["prediction_time"]).text(),
        missing_inputs=calculation.missing.text(),
        rank_only=calculation.rank_only.text(),
    )
    is_scored = (status == "scored").to_numpy()
    has_result = is_scored | (status == "rank_only").to_numpy()

    scores["release_id"] = texts([release.release_id if release else None], np.zeros(length, int))
    scores["status"], scores["reason"] = status, reason
    for name, rows in {
        "risk": is_scored,
        "linear_predictor": has_result,
        "points": is_scored,
    }.items():
        scores[name] = np.where(rows, calculation.results.get(name, np.nan), np.nan)
    band = calculation.band if calculation.band is not None else texts([], np.full(length, -1))
    scores["band"] = band.where(is_scored)
    scores["assumptions"] = _assumptions(calculation, features).where(has_result)
    if "news2_later_alert" in features.columns:
        # An alarming item matters no less when there is no complete set to show it beside.
        alert = "charted later and would score 3: " + as_text(features["news2_later_alert"])
        alert = alert.where(status.isin(["scored", "missing_inputs"]))
        scores["assumptions"] = joined(scores["assumptions"], alert)
    return Scores(scores, _inputs(calculation, has_result & explain))


def _keys(model: str, features: pd.DataFrame, at_landmarks: bool) -> pd.DataFrame:
    times = features["prediction_time" if at_landmarks else f"{model}_time"]
    if times.isna().all():
        times = pd.Series(pd.NaT, index=features.index, dtype="datetime64[us]")
    first = np.zeros(len(features), int)
    admission_kind = "day_4" if model == "day_4" else "admission"
    return pd.DataFrame(
        {
            "admission_id": as_text(features["admission_id"]),
            "patient_id": as_text(features["patient_id"]),
            "model": texts([model], first),
            "kind": as_text(features["kind"]) if at_landmarks else texts([admission_kind], first),
            "prediction_time": times,
        }
    )


def _ineligible_reasons(model: str, features: pd.DataFrame, at_landmarks: bool) -> pd.Series:
    if at_landmarks and model == "news2":
        # The mart's reason is about the dynamic model's cohort; NEWS2 is for every adult.
        return texts(["under 18"], np.where(numbers(features, "age") < 18, 0, -1))
    return as_text(features["ineligible_reason" if at_landmarks else f"{model}_ineligible_reason"])


def _faults(calculation: Calculation, withheld: Mapping[str, Fault], times: pd.Series) -> Notes:
    notes = Notes(calculation.length)
    for feed, fault in sorted(withheld.items()):
        if any(feed in each.feeds for each in calculation.values.keys() - calculation.optional):
            before = (times < fault.until).to_numpy() if fault.until else calculation.everywhere()
            notes.add(fault.reason, before)
    return notes


def _first_that_applies(**reasons: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each row's status and reason: the first status given that has a reason, or "scored"."""
    applies = [reason.notna().to_numpy() for reason in reasons.values()]
    codes = np.select(applies, range(len(reasons)), default=len(reasons))
    first, *others = reasons.values()
    for other in others:
        first = first.fillna(other)
    return texts([*reasons, "scored"], codes), first


def _assumptions(calculation: Calculation, features: pd.DataFrame) -> pd.Series:
    for variable in calculation.values:
        for caveat in variable.caveats:
            rows = numbers(features, caveat.column) == caveat.value
            calculation.assumptions.add(caveat.text, rows)
    return calculation.assumptions.text()


def _inputs(calculation: Calculation, has_result: Mask) -> pd.DataFrame:
    rows, lines = np.flatnonzero(has_result), calculation.lines
    values, contributions = np.empty((2, len(rows), len(lines)))
    for position, (value, contribution) in enumerate(lines.values()):
        values[:, position], contributions[:, position] = value[rows], contribution[rows]
    return pd.DataFrame(
        {
            "row": np.repeat(rows, len(lines)),
            "term": texts(list(lines), np.tile(np.arange(len(lines)), len(rows))),
            "value": values.ravel(),
            "contribution": contributions.ravel(),
        },
        copy=False,
    )
