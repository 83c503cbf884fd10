"""Gradient-boosted trees by LightGBM (Ke et al., NeurIPS 2017), calibrated out of fold."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from scipy.special import expit

from scoring.design import values_of
from scoring.documents import LARGEST_NUMBER
from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import FitError, NothingSelectedError
from scoring.estimators.logistic import fit_intercept, fit_logistic
from scoring.fitting.candidates import Candidates
from scoring.fitting.options import FitOptions
from scoring.fitting.procedure import FittedModel, Procedure, Say
from scoring.fitting.resampling import folds_by_patient
from scoring.parameters.trees import MAX_SPLITS, TreeParameters

# One recipe for every site. Deaths are few, so the trees are small and their thresholds random.
SETTINGS = {
    "objective": "binary",
    # The number of trees is chosen for ranking, since calibration follows.
    "metric": "auc",
    "num_leaves": MAX_SPLITS + 1,
    "learning_rate": 0.03,
    "extra_trees": True,
    "feature_fraction": 0.25,
    "min_data_in_leaf": 40,
    "lambda_l2": 20,
    "max_bin": 63,
    # The same seed and data then give the same trees, however many cores there are.
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
_MOST_TREES, _PATIENCE, _FOLDS = 1000, 200, 5
# More survivors' rows than this cost time and teach little, so a weighted sample stands for them.
_MOST_SURVIVING_ROWS = 60_000
# Nothing can be learnt from fewer gaps than this, so each is read as the typical value.
_FEWEST_GAPS = 40
# The trees start from part of a straight line in these, which few deaths would teach them slowly.
_ON_LINES, _SHARE_OF_LINES = ("age", "news2_at_least"), 0.5


def procedure(
    candidates: Candidates, options: FitOptions, is_too_small: bool, say: Say
) -> Procedure:
    model = Boosting(candidates, options, say)
    method = (
        "gradient-boosted trees, monotone where medicine is, with their number and calibration "
        f"from {_FOLDS} folds by patient"
    )
    return Procedure(method, model.develop, model.develop_again)


@dataclass(frozen=True)
class _Tuning:
    trees: int
    intercept: float
    slope: float


class Boosting:
    tuning: _Tuning

    def __init__(self, candidates: Candidates, options: FitOptions, say: Say) -> None:
        self.cohort, self.names, self.say = candidates.cohort, candidates.names, say
        variables = [term.variable for term in candidates.terms]
        self.x = np.vstack(
            [
                np.column_stack([values_of(each, batch) for each in variables])
                for batch in self.cohort.features()
            ]
        )
        self.typical = np.array([_median(column) for column in self.x.T])
        for column, typical in zip(self.x.T, self.typical, strict=True):
            if (gaps := np.isnan(column)).sum() < _FEWEST_GAPS:
                column[gaps] = typical
        self.died, self.horizon = self.cohort.died, options.horizon_of(self.cohort.model)
        directions = [each.direction for each in variables]
        self.settings = SETTINGS | {"seed": options.seed, "monotone_constraints": directions}
        share = min(1, _MOST_SURVIVING_ROWS / max((self.died == 0).sum(), 1))
        draws = np.random.default_rng(options.seed).random(len(self.died))
        self.weights = np.where(self.died, 1, (draws < share) / share)
        # Without a horizon, a long stay repeats its one outcome at every landmark.
        days = 1 + self.cohort.rows["landmark_number"].to_numpy()
        emphasis = np.ones(len(days)) if self.horizon else days**-0.5
        self.emphasis, self.seed = emphasis / emphasis.mean(), options.seed
        # By training rows. The first repeat of a cross-validation has the folds of the tuning.
        self._of_folds: dict[bytes, lightgbm.Booster] = {}

    def develop(self, rows: Ints) -> FittedModel:
        self._start_from_lines(rows)
        self._tune(rows)
        self.say(f"growing {self.tuning.trees:,} trees")
        return self.develop_again(rows)

    def develop_again(self, rows: Ints) -> FittedModel:
        """Grow as many trees as the release has, under its calibration, which saves five fits."""
        booster = self._of_folds.pop(rows.tobytes(), None) or self.grow(rows)
        grown = booster.dump_model(self.tuning.trees)["tree_info"]
        trees = [self._exported(each["tree_structure"]) for each in grown]
        is_used = booster.feature_importance(iteration=self.tuning.trees) > 0
        is_used |= np.isin(self.names, list(self.lines))
        if not is_used.any():
            raise NothingSelectedError("No tree found a split. Use a longer period.")
        parameters = TreeParameters.model_validate(
            {
                "kind": "trees",
                "horizon_hours": self.horizon,
                "intercept": self.tuning.intercept,
                "slope": self.tuning.slope,
                "typical": {self.names[j]: float(self.typical[j]) for j in np.flatnonzero(is_used)},
                "trees": trees,
                "lines": self.lines,
            }
        )
        predictor = parameters.predictor({}, dict(zip(self.names, self.x.T, strict=True)))
        dropped = [f"{self.names[j]}: in no tree" for j in np.flatnonzero(~is_used)]
        return FittedModel({}, parameters, expit(predictor), dropped=dropped)

    def grow(self, rows: Ints) -> lightgbm.Booster:
        rows = rows[self.weights[rows] > 0]
        return lightgbm.train(self.settings, self._dataset(rows), self.tuning.trees)

    def _start_from_lines(self, rows: Ints) -> None:
        columns = [j for j, name in enumerate(self.names) if name in _ON_LINES]
        x, slopes = (
            np.nan_to_num(self.x[:, columns] - self.typical[columns]),
            np.zeros(len(columns)),
        )
        with suppress(FitError):
            if columns:
                slopes = _SHARE_OF_LINES * fit_logistic(x[rows], self.died[rows]).coefficients.clip(
                    0
                )
        self.lines = {self.names[j]: float(b) for j, b in zip(columns, slopes, strict=True) if b}
        self.on_lines = x @ slopes
        self.level = fit_intercept(self.on_lines[rows], self.died[rows]).intercept

    def _dataset(self, rows: Ints) -> lightgbm.Dataset:
        weights = (self.weights * self.emphasis)[rows]
        start = self.level + self.on_lines[rows]
        return lightgbm.Dataset(self.x[rows], self.died[rows], weight=weights, init_score=start)

    def _tune(self, offered: Ints) -> None:
        parts = list(folds_by_patient(self.cohort.patients[offered], _FOLDS, 1, self.seed))
        is_drawn = self.weights[offered] > 0
        rows, tests = offered[is_drawn], [part[is_drawn] for part in parts]
        if not all(test.any() and self.died[rows[~test]].std() for test in tests):
            raise FitError(
                "Too few patients died, or survived, to grow trees. Use a longer period."
            )
        folds = lightgbm.cv(
            self.settings,
            self._dataset(rows),
            _MOST_TREES,
            folds=[(np.flatnonzero(~test), np.flatnonzero(test)) for test in tests],
            callbacks=[
                lightgbm.early_stopping(_PATIENCE, verbose=False),
                lambda state: self.say(f"trying tree {state.iteration + 1:,}"),
            ],
            return_cvbooster=True,
        )["cvbooster"]
        assert isinstance(folds, lightgbm.CVBooster)
        trees, predictor = folds.best_iteration, np.empty(len(rows))
        for booster, test, part in zip(folds.boosters, tests, parts, strict=True):
            self._of_folds[offered[~part].tobytes()] = booster
            predictor[test] = booster.predict(
                self.x[rows[test]], raw_score=True, num_iteration=trees
            )
        predictor += self.on_lines[rows]
        fit = fit_logistic(
            predictor[:, None], self.died[rows], weights=self.weights[rows], names=["the trees"]
        )
        if fit.coefficients[0] <= 0:
            raise NothingSelectedError(
                "The trees rank patients no better than chance. Check the inputs' mapping, or use "
                "a longer period."
            )
        self.tuning = _Tuning(trees, float(fit.intercept), float(fit.coefficients[0]))

    def _exported(self, node: Mapping[str, Any]) -> Any:
        if "leaf_value" in node:
            return node["leaf_value"]
        # A split of the recorded from the missing has a threshold beyond every number.
        column, threshold = node["split_feature"], min(node["threshold"], LARGEST_NUMBER)
        # For a gap in a column that had none, LightGBM would read 0, which few inputs can be.
        has_gaps = node["missing_type"] == "NaN"
        goes_below = node["default_left"] if has_gaps else self.typical[column] <= threshold
        return {
            "input": self.names[column],
            "threshold": threshold,
            "if_missing": "below" if goes_below else "above",
            "below": self._exported(node["left_child"]),
            "above": self._exported(node["right_child"]),
        }


def _median(values: Floats) -> float:
    """The lower median, which is a level that a flag or category really has."""
    known = values[~np.isnan(values)]
    return float(np.quantile(known, 0.5, method="lower")) if len(known) else 0.0
