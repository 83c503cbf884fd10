"""Updating a release's level, and perhaps its slope (Steyerberg et al., Stat Med 2004;23:2567)."""

from scoring.estimators.design import Floats, Ints
from scoring.estimators.errors import FitError
from scoring.estimators.fine_gray import fit_fine_gray
from scoring.estimators.logistic import fit_intercept, fit_logistic
from scoring.fitting.cohort import Cohort
from scoring.fitting.methods.fine_gray import follow_up, with_baseline
from scoring.fitting.methods.interaction_search import cut_offs
from scoring.fitting.procedure import FittedModel, Procedure
from scoring.parameters import Parameters
from scoring.parameters.linear import CutOffParameters, FineGrayParameters, LogisticParameters
from scoring.parameters.trees import TreeParameters
from scoring.release import Release

_NAMES = ["the release's linear predictor"]


def procedure(cohort: Cohort, parent: Release, predictor: Floats, with_slope: bool) -> Procedure:
    old, died = parent.parameters, cohort.died
    if not isinstance(old, FineGrayParameters | LogisticParameters | TreeParameters):
        raise FitError("This kind of release cannot be recalibrated. Use `wardcast fit`.")

    def develop(rows: Ints) -> FittedModel:
        slope, shift, column = 1.0, 0.0, predictor[rows, None]
        new: Parameters
        if isinstance(old, FineGrayParameters):
            if with_slope:
                fit = fit_fine_gray(column, *follow_up(cohort, rows), names=_NAMES)
                slope = float(fit.coefficients[0])
            new = with_baseline(cohort, slope * predictor, rows, old.horizon_hours)
        else:
            if with_slope:
                slope = float(fit_logistic(column, died[rows], names=_NAMES).coefficients[0])
            shift = fit_intercept(slope * predictor[rows], died[rows]).intercept
            changes: dict[str, object] = {"intercept": shift + slope * old.intercept}
            if isinstance(old, CutOffParameters):
                changes["cut_offs"] = cut_offs(cohort, rows)
            if isinstance(old, TreeParameters):
                changes["slope"] = slope * old.slope
            new = type(old)(**dict(old) | changes)
        if slope <= 0:
            raise FitError(
                "The release ranks these patients no better than chance, which recalibration "
                "cannot mend. Check its coefficients and units, or use `wardcast fit`."
            )
        return FittedModel(
            {name: slope * coefficient for name, coefficient in parent.terms.items()},
            new,
            new.risk(shift + slope * predictor),
            dropped=parent.dropped_predictors,
            notes=[f"The effects are the parent's times {slope:.4f}."] * with_slope,
        )

    level = "baseline hazard" if isinstance(old, FineGrayParameters) else "intercept"
    method = f"a new {level}{' and slope' * with_slope} for {parent.release_id}"
    return Procedure(method, develop, develop)
