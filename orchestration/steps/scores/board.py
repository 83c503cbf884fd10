"""The ward board: every inpatient, with a result or a reason from each model."""

from collections.abc import Mapping
from datetime import datetime

import numpy as np
import pandas as pd

from orchestration.core.site import Site
from orchestration.core.times import to_local
from orchestration.ledger.rows import append_rows
from orchestration.steps.quality.exposures import read_exposures
from orchestration.steps.quality.history import read_findings
from orchestration.steps.scores.board_scores import RESULT_COLUMNS, read_board_scores
from orchestration.steps.scores.dimensions import record_dimensions
from orchestration.steps.scores.discharge_review import ORGAN_SUPPORT, review, validated_releases
from orchestration.steps.scores.discredited import FAULTY_REVISIONS
from orchestration.steps.scores.present_state import present_state
from orchestration.steps.scores.priority import in_order, risk_band, with_priority
from orchestration.steps.scores.takedowns import restate_board
from orchestration.warehouse import Warehouse
from scoring.catalogue import ITEMS, MODELS
from scoring.faults import Fault

_DAY = pd.Timedelta(hours=24)
# A change of a fifth or so in the hazard. Less is within the play of routine measurements.
_STEADY_WITHIN = 0.2
# A tiny risk can double and still be no news.
_STEADY_RISK_WITHIN = 0.001
_WORKING_FEATURES = ["news2_at", "age", "icu", *ORGAN_SUPPORT]
_FEATURES = ["vitals_at", "news2_later_alert", *_WORKING_FEATURES]
# The doubts and the review are made from these, and the board does not keep them.
_WORKING_COLUMNS = [
    *(*_WORKING_FEATURES, "stay_doubts", "quiet_since"),
    *("instability", "blood_cautions", "unchecked_bloods"),
]


class Board:
    def __init__(
        self,
        site: Site,
        warehouse: Warehouse,
        run_id: int,
        as_of: datetime,
        absent: Mapping[str, Fault],
    ) -> None:
        self._site = site
        self._warehouse, self._run_id, self._as_of, self._absent = warehouse, run_id, as_of, absent
        self._inpatients = (
            warehouse.read(
                f"select inpatients.*, features.{', features.'.join(_FEATURES)}"
                " from {marts}.inpatients as inpatients"
                " left join {marts}.landmark_features as features"
                " on inpatients.admission_id = features.admission_id and features.kind = 'current'"
            )
            .to_pandas()
            .set_index("admission_id")
        )

    def record(self) -> None:
        """Write the board to the ledger, with what stands beside it, such as the wards' totals."""
        warehouse = self._warehouse
        board = self._rows() if len(self._inpatients) else self._inpatients
        record_dimensions(self._site, warehouse, board)
        append_rows(warehouse, "board_rows", board, self._run_id)
        restate_board(self._site, warehouse, self._run_id)

    def _rows(self) -> pd.DataFrame:
        warehouse, settings = self._warehouse, self._site.settings
        exposures = read_exposures(
            warehouse,
            read_findings(warehouse, self._run_id),
            "admission_id in (select admission_id from {marts}.inpatients)",
        )
        board = self._results()
        board = board.assign(dynamic_48h_band=risk_band(board, settings.board), **self._ages(board))
        board = board.join(present_state(self._site, warehouse, board, exposures, self._as_of))
        board = with_priority(board).reset_index()
        faulty_feeds = self._faulty_feeds(board, exposures)
        board = review(
            board, validated_releases(self._site, warehouse), faulty_feeds, settings.board
        )
        return in_order(board).drop(columns=_WORKING_COLUMNS)

    def _ages(self, board: pd.DataFrame) -> dict[str, pd.Series]:
        settings = self._site.settings
        vitals_age = (self._as_of - board["vitals_at"]) / pd.Timedelta(hours=1)
        admitted = board["admitted_at"].dt.tz_localize("UTC").dt.tz_convert(settings.zone)
        today = pd.Timestamp(to_local(self._as_of, settings.zone).date())
        day_of_stay = (today - admitted.dt.tz_localize(None).dt.normalize()).dt.days
        return {
            "vitals_age_hours": vitals_age,
            "has_stale_vitals": ~(vitals_age <= settings.board.stale_vitals_hours),
            "day_of_stay": day_of_stay.astype("Int32"),
        }

    def _faulty_feeds(self, board: pd.DataFrame, exposures: pd.DataFrame) -> dict[str, pd.Series]:
        """By feed, the inpatients for whom it was absent or at fault in the last day."""
        recent = exposures[exposures["until"] > self._as_of - _DAY].groupby("feed")["admission_id"]
        faulty = {feed: board["admission_id"].isin(admissions) for feed, admissions in recent}
        absent = [feed for feed, fault in self._absent.items() if not fault.until]
        return faulty | dict.fromkeys(absent, pd.Series(True, board.index))

    def _results(self) -> pd.DataFrame:
        scores = read_board_scores(self._warehouse)
        latest = {model: self._latest(scores, model) for model in MODELS}
        board = self._inpatients
        for model, rows in latest.items():
            results = ["points", "band"] if model in ITEMS else ["risk", "release_id"]
            shown = rows[["status", "reason", "time", *results, "drivers", "assumptions"]]
            board = board.join(shown.add_prefix(f"{model}_"))
        board = board.join(self._dynamic_columns(latest["dynamic_48h"], scores))
        whole_numbers = ["dynamic_48h_rank", *(f"{model}_points" for model in ITEMS)]
        return board.astype(dict.fromkeys(whole_numbers, "Int32"))

    def _latest(self, scores: pd.DataFrame, model: str) -> pd.DataFrame:
        kinds = ["current"] if model in ("dynamic_48h", "news2") else ["admission", "day_4"]
        rows = (
            scores[(scores["model"] == model) & scores["kind"].isin(kinds)]
            .set_index("admission_id")
            .reindex(index=self._inpatients.index, columns=RESULT_COLUMNS)
            .astype(dict.fromkeys(["status", "reason"], "str"))
        )
        set_aside = "the admission's record was set aside: " + self._inpatients["set_aside_reason"]
        return rows.assign(
            time=pd.to_datetime(rows["prediction_time"]).where(rows["status"] != "not_eligible"),
            status=rows["status"].mask(set_aside.notna(), "withheld"),
            reason=set_aside.fillna(rows["reason"]),
        )

    def _dynamic_columns(self, now: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
        before = self._a_day_before(scores).reindex(now.index)
        comparable = before["release_id"].astype("str") == now["release_id"].astype("str")
        predictor = now["linear_predictor"].astype(float)
        change = (predictor - before["linear_predictor"]).where(comparable)
        risk_change = (now["risk"] - before["risk"]).where(comparable).astype(float)
        change = change.mask(risk_change.abs() < _STEADY_RISK_WITHIN, 0)
        limits = [-np.inf, -_STEADY_WITHIN, _STEADY_WITHIN, np.inf]
        trend = pd.cut(change.astype(float), limits, labels=["falling", "steady", "rising"])
        return pd.DataFrame(
            {
                "linear_predictor": predictor,
                "rank": predictor.rank(method="min", ascending=False),
                "trend": trend.astype("str"),
                "risk_change": risk_change,
            }
        ).add_prefix("dynamic_48h_")

    def _a_day_before(self, scores: pd.DataFrame) -> pd.DataFrame:
        """The landmark or earlier current score nearest to 24 hours ago, within 12 hours of it."""
        columns = ["admission_id", "prediction_time", "release_id", "linear_predictor", "risk"]
        target = self._as_of - _DAY
        earlier = self._warehouse.read(
            f"select {', '.join(columns)} from {{reporting}}.scores"
            " where model = 'dynamic_48h' and kind = 'current' and prediction_time > :since"
            " and admission_id in (select admission_id from {marts}.inpatients)"
            f" and revision_id not in ({FAULTY_REVISIONS})"
            # Current scores are never revised, so those that a rebuild outdates are left out.
            " and run_id >= (select max(run_id) from {ledger}.run_starts where rebuilds_everyone)",
            since=self._as_of - 2 * _DAY,
        ).to_pandas()
        landmarks = scores[(scores["model"] == "dynamic_48h") & (scores["kind"] == "landmark")]
        both = pd.concat([earlier, landmarks[columns]]) if len(landmarks) else earlier
        both = both.assign(distance=(both["prediction_time"] - target).abs())
        near = both[(both["distance"] <= _DAY / 2) & both["linear_predictor"].notna()]
        nearest = near.sort_values(["distance", "prediction_time"]).drop_duplicates("admission_id")
        return nearest.set_index("admission_id")
