"""The ward board: every inpatient, with a result or a reason from each model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from scoring.bedside.readings import readings_by_admission
from scoring.board import trend
from scoring.board.columns import pivot
from scoring.board.discharge_review import ORGAN_SUPPORT, review
from scoring.board.present_state import present_state
from scoring.board.priority import RISK, in_order, risk_band, with_priority
from scoring.board.thresholds import BoardSettings
from scoring.registry import MODELS

_WORKING_FEATURES = ["news2_at", "age", "icu", *ORGAN_SUPPORT]
FEATURES = ["vitals_at", "news2_later_alert", *_WORKING_FEATURES]
# The doubts and the review are made from these, and the board does not keep them.
_WORKING_COLUMNS = [
    *(*_WORKING_FEATURES, "stay_doubts", "quiet_since"),
    *("instability", "blood_cautions", "unchecked_bloods"),
]


@dataclass(frozen=True, kw_only=True)
class BoardInputs:
    as_of: datetime
    timezone: str
    thresholds: BoardSettings
    # The `inpatients` mart, with the `FEATURES` of each one's current row.
    inpatients: pd.DataFrame
    # The `inpatient_readings` mart.
    readings: pd.DataFrame
    # This run's scores of the inpatients, with their drivers and changes.
    scores: pd.DataFrame
    # Their 48-hour scores within `trend.LOOK_BACK`.
    earlier_risks: pd.DataFrame
    # By admission, on the board before this one. None if this is the first.
    earlier_priorities: Mapping[str, str] | None
    exposures: pd.DataFrame
    absent_feeds: Collection[str]
    # Whether the 48-hour release in use gives risks, and does not only rank.
    expects_risk: bool
    validated_releases: Collection[str]


def assemble_board(inputs: BoardInputs) -> pd.DataFrame:
    """Return the pivoted board, in the order in which it is shown."""
    board = pivot(inputs.inpatients, _scores_shown(inputs.inpatients, inputs.scores))
    board = board.join(_risk_trend(inputs).add_prefix(f"{RISK.name}_"), on="admission_id")
    board = board.assign(dynamic_48h_band=risk_band(board, inputs.thresholds))
    board = board.assign(**_ages(board, inputs))
    readings = readings_by_admission(inputs.readings, inputs.exposures, inputs.as_of)
    board = board.join(present_state(board, readings, inputs.as_of, inputs.expects_risk))
    board = review(
        with_priority(board), inputs.validated_releases, _faulty_feeds(inputs), inputs.thresholds
    )
    if (earlier := inputs.earlier_priorities) is not None:
        board["priority_before"] = [
            earlier.get(each, "not_admitted") for each in board["admission_id"]
        ]
    return in_order(board).drop(columns=_WORKING_COLUMNS)


def _scores_shown(inpatients: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each inpatient and model. An admission that was set aside is withheld."""
    kinds = pd.DataFrame(
        {"model": list(MODELS), "kind": [model.board_kind for model in MODELS.values()]}
    )
    rows = inpatients[["admission_id", "set_aside_reason"]].merge(kinds, "cross")
    rows = rows.merge(scores.merge(kinds), "left", ["admission_id", "model"], validate="1:1")
    set_aside = "the admission's record was set aside: " + rows["set_aside_reason"]
    return rows.assign(
        prediction_time=rows["prediction_time"].where(rows["status"] != "not_eligible"),
        status=rows["status"].mask(set_aside.notna(), "withheld"),
        reason=set_aside.fillna(rows["reason"]),
        points=rows["points"].astype("Int32"),
    )


def _risk_trend(inputs: BoardInputs) -> pd.DataFrame:
    scores = inputs.scores
    now = scores[(scores["model"] == RISK.name) & (scores["kind"] == RISK.board_kind)]
    return trend.risk_trend(now, inputs.earlier_risks, inputs.as_of)


def _ages(board: pd.DataFrame, inputs: BoardInputs) -> dict[str, pd.Series]:
    def local_day(times: pd.Series) -> pd.Series:
        local = times.dt.tz_localize("UTC").dt.tz_convert(inputs.timezone)
        return local.dt.tz_localize(None).dt.normalize()

    vitals_age = (inputs.as_of - board["vitals_at"]) / pd.Timedelta(hours=1)
    stay = local_day(pd.Series(inputs.as_of, board.index)) - local_day(board["admitted_at"])
    return {
        "vitals_age_hours": vitals_age,
        "has_stale_vitals": ~(vitals_age <= inputs.thresholds.stale_vitals_hours),
        "day_of_stay": stay.dt.days.astype("Int32"),
    }


def _faulty_feeds(inputs: BoardInputs) -> dict[str, Collection[str]]:
    """Return, by feed, the admissions for which it was absent or at fault in the last day."""
    exposures = inputs.exposures
    recent = exposures[exposures["until"] > inputs.as_of - pd.Timedelta(hours=24)]
    everyone = dict.fromkeys(inputs.absent_feeds, inputs.inpatients["admission_id"])
    return dict(iter(recent.groupby("feed")["admission_id"])) | everyone
