"""Score a mart with one model: every row gets a result, or a reason for having none."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoring import points, prediction
from scoring.calculation import Calculation, variables_used
from scoring.design import Mask, numbers, values_of
from scoring.faults import Fault
from scoring.notes import Notes, as_text, joined, texts
from scoring.registry import MODELS
from scoring.release import Release
from scoring.specification import ADMISSIONS, LANDMARKS, Model, OncePerAdmission, PointsScore, Rows
from scoring.withholding import reached_by_faults

_ADULT_AGE = 18


@dataclass(frozen=True)
class Scores:
    """`scores` has a row for each row of the features, in their order.

    `inputs` explains each row that is `scored` or `rank_only`: its `row` is a position in
    `scores`, and its contributions add up to that row's linear predictor or points.
    The specification's `inputs` give each `term` its label and unit. `uncentred` is a linear
    model's plain term, and null on a line that centring added.
    """

    scores: pd.DataFrame
    inputs: pd.DataFrame


def columns_needed(model: str, release: Release | None, mart: str) -> list[str]:
    """The columns of a mart, such as "landmark_features", that `score` reads."""
    specification = _specification(model, release)
    rows = specification.rows_in(mart)
    columns = [*rows.keys, "patient_id", rows.time_column, rows.ineligible_column or "age"]
    columns += rows.alerts
    if isinstance(specification, PointsScore):
        columns += filter(None, [specification.total_column])
        columns += [item.points_column for item in specification.items]
    elif release and release.population == "covid":
        columns.append(release.specification.covid_column)
    for variable in variables_used(specification, release):
        if variable.test is None:
            columns.append(variable.column)
        columns += [caveat.column for caveat in variable.caveats + variable.unusable_when]
    return list(dict.fromkeys(columns))


def _specification(model: str, release: Release | None) -> Model:
    if model not in MODELS:
        raise ValueError(f"unknown model {model!r}; expected one of {', '.join(MODELS)}")
    if release is not None and release.model != model:
        raise ValueError(f"a {release.model} release cannot score {model}")
    return MODELS[model]


def score(
    model: str,
    features: pd.DataFrame,
    release: Release | None,
    *,
    trajectories: pd.DataFrame | None = None,
    absent: Mapping[str, Fault] | None = None,
    exposures: pd.DataFrame | None = None,
    explain: bool = True,
) -> Scores:
    """Apply a model to rows of `landmark_features`, which have a `kind`, or `admission_features`.

    `release` is None for a points score, and for a model that has no release. `absent` and
    `exposures` are the faults that `scoring.withholding` describes. A row's result does not depend,
    in any bit, on the other rows. Without `explain`, there are no inputs or assumptions.
    """
    mart = LANDMARKS if "kind" in features.columns else ADMISSIONS
    needed = columns_needed(model, release, mart)
    if lacking := [column for column in needed if column not in features.columns]:
        raise ValueError(f"{model} needs columns that the features lack: {', '.join(lacking)}")
    features = features[needed].reset_index(drop=True)
    specification, length = MODELS[model], len(features)
    rows = specification.rows_in(mart)
    scores = _keys(model, rows, features)

    no_release = Notes(length)
    if isinstance(specification, PointsScore):
        calculation = points.calculate(specification, rows, features)
    elif release is not None:
        calculation = prediction.calculate(release, features, trajectories, explain)
    else:
        calculation = Calculation(length)
        no_release.add(f"no release of {model} is in use", calculation.everywhere())
    withheld = reached_by_faults(
        scores,
        model,
        release,
        exposures,
        lambda variable: bool(variable.test) or ~np.isnan(values_of(variable, features)),
        absent,
        mart,
    )

    status, reason = _first_that_applies(
        not_eligible=ineligible_reasons(rows, features),
        no_release=no_release.text(),
        withheld=withheld.text(),
        missing_inputs=calculation.missing.text(),
        rank_only=calculation.rank_only.text(),
    )
    is_scored = (status == "scored").to_numpy()
    has_result = is_scored | (status == "rank_only").to_numpy()

    scores["release_id"] = texts([release.release_id if release else None], np.zeros(length, int))
    scores["status"], scores["reason"] = status, reason
    for name, given in {
        "risk": is_scored,
        "linear_predictor": has_result,
        "points": is_scored,
    }.items():
        scores[name] = np.where(given, calculation.results.get(name, np.nan), np.nan)
    nothing = texts([], np.full(length, -1))
    scores["band"] = nothing if calculation.band is None else calculation.band.where(is_scored)
    assumptions = _assumptions(calculation, features) if explain else nothing
    scores["assumptions"] = assumptions.where(has_result)
    for column, prefix in rows.alerts.items():
        alert = (prefix + as_text(features[column])).where(is_scored | (status == "missing_inputs"))
        scores["assumptions"] = joined(scores["assumptions"], alert)
    return Scores(scores, _inputs(calculation, has_result & explain))


def _keys(model: str, rows: Rows, features: pd.DataFrame) -> pd.DataFrame:
    times = features[rows.time_column]
    if times.isna().all():
        times = pd.Series(pd.NaT, index=features.index, dtype="datetime64[us]")
    first = np.zeros(len(features), int)
    is_once = isinstance(rows, OncePerAdmission)
    return pd.DataFrame(
        {
            "admission_id": as_text(features["admission_id"]),
            "patient_id": as_text(features["patient_id"]),
            "model": texts([model], first),
            "kind": texts(rows.kinds, first) if is_once else as_text(features["kind"]),
            "prediction_time": times,
        }
    )


def ineligible_reasons(rows: Rows, features: pd.DataFrame) -> pd.Series:
    """Return the reason why the model does not apply to each row, or null where it does."""
    if rows.ineligible_column:
        return as_text(features[rows.ineligible_column])
    return texts([f"under {_ADULT_AGE}"], np.where(numbers(features, "age") < _ADULT_AGE, 0, -1))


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
    unrecorded = "not recorded: " + calculation.unrecorded.text(", ")
    return joined(calculation.assumptions.text(), unrecorded)


def _inputs(calculation: Calculation, has_result: Mask) -> pd.DataFrame:
    rows, lines = np.flatnonzero(has_result), calculation.lines
    values, contributions, uncentred = np.full((3, len(rows), len(lines)), np.nan)
    plain = calculation.uncentred or {name: part for name, (_, part) in lines.items()}
    for position, (name, (value, contribution)) in enumerate(lines.items()):
        values[:, position], contributions[:, position] = value[rows], contribution[rows]
        if name in plain:
            uncentred[:, position] = plain[name][rows]
    return pd.DataFrame(
        {
            "row": np.repeat(rows, len(lines)),
            "term": texts(list(lines), np.tile(np.arange(len(lines)), len(rows))),
            "value": values.ravel(),
            "contribution": contributions.ravel(),
            "uncentred": uncentred.ravel(),
        },
        copy=False,
    )
