"""The ward board: every inpatient, with a result or a reason from each model."""

from datetime import datetime

import numpy as np
import pandas as pd

from orchestration.publishing.board_scores import RESULT_COLUMNS, read_board_scores
from orchestration.publishing.dimensions import record_dimensions
from orchestration.publishing.discharge_review import review, validated_releases
from orchestration.publishing.priority import in_order, present_state
from orchestration.warehouse import Warehouse
from scoring.catalogue import ITEMS, MODELS

_DAY = pd.Timedelta(hours=24)
# A change of a fifth or so in the hazard. Less is within the play of routine measurements.
_STEADY_WITHIN = 0.2
# A tiny risk can double and still be no news.
_STEADY_RISK_WITHIN = 0.001


class Board:
    def __init__(self, warehouse: Warehouse, as_of: datetime) -> None:
        self._warehouse = warehouse
        self._as_of = as_of
        self._inpatients = (
            warehouse.read(
                "select inpatients.*, features.vitals_at, features.on_oxygen,"
                " features.news2_later_alert"
                " from {marts}.inpatients as inpatients"
                " left join {marts}.landmark_features as features"
                " on inpatients.admission_id = features.admission_id and features.kind = 'current'"
            )
            .to_pandas()
            .set_index("admission_id")
        )

    def rows(self) -> pd.DataFrame:
        """The board. What stands beside it, such as the wards' totals, goes to the ledger here."""
        board = self._inpatients
        if len(board):
            settings = self._warehouse.site.settings
            board = self._results()
            board = board.join(present_state(board, self._as_of, settings))
            board = board.join(review(board, validated_releases(self._warehouse), settings.board))
            board = in_order(board.reset_index())
        record_dimensions(self._warehouse, board)
        return board

    def _results(self) -> pd.DataFrame:
        scores = read_board_scores(self._warehouse)
        latest = {model: self._latest(scores, model) for model in MODELS}
        board = self._inpatients.drop(columns="set_aside_reason")
        for model, rows in latest.items():
            results = ["points", "band"] if model in ITEMS else ["risk", "release_id"]
            shown = rows[["status", "reason", "time", *results, "drivers", "assumptions"]]
            board = board.join(shown.add_prefix(f"{model}_"))
        board = board.join(self._dynamic_columns(latest["dynamic_48h"], scores))
        whole_numbers = ["on_oxygen", "dynamic_48h_rank", *(f"{model}_points" for model in ITEMS)]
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
            # Current scores are never revised, so those that a rebuild outdates are left out.
            " and run_id >= (select max(run_id) from {ledger}.run_starts where rebuilds_everyone)",
            since=self._as_of - 2 * _DAY,
        ).to_pandas()
        landmarks = scores[(scores["model"] == "dynamic_48h") & (scores["kind"] == "landmark")]
        both = earlier
        if len(landmarks):
            # So are those of a day whose feed has since been found faulty.
            is_recent = landmarks["prediction_time"] > target - _DAY
            faulty = landmarks.loc[is_recent & (landmarks["status"] == "withheld"), "admission_id"]
            both = pd.concat([earlier[~earlier["admission_id"].isin(faulty)], landmarks[columns]])
        both = both.assign(distance=(both["prediction_time"] - target).abs())
        near = both[(both["distance"] <= _DAY / 2) & both["linear_predictor"].notna()]
        nearest = near.sort_values(["distance", "prediction_time"]).drop_duplicates("admission_id")
        return nearest.set_index("admission_id")
