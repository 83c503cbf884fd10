"""Each inpatient's chances of going home and of dying, one day at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logit, xlogy

from scoring.estimators.design import Floats
from scoring.estimators.ridge import fit_ridge
from scoring.forecast.release import HORIZONS, Departures, Logistic

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# Deaths are few, so their coefficients get a stronger ridge penalty.
_DEATH_PRECISION, _DISCHARGE_PRECISION = 4.0, 2.0
_PRIOR_PATIENT_DAYS = 50
_FEWEST_PLANS, _FEWEST_PLANNED_DAYS = 200, 7


def rounded(values: Floats) -> Any:
    """Round away the last bits, which differ between machines and would change the release id."""
    return (np.round(values, 6) + 0.0).tolist()


def log_likelihood(happened: Floats, chance: Floats) -> float:
    return float((xlogy(happened, chance) + xlogy(1 - happened, 1 - chance)).sum())


def ward_turnover(inpatients: pd.DataFrame, wards: pd.Index) -> pd.Series:
    """Return each ward's log odds of discharge within a day, less the hospital's."""
    left = inpatients["discharged_24"]
    usual = (left.sum() + 0.5) / (len(left) + 1)
    totals = left.groupby(inpatients["ward"]).agg(["sum", "size"]).reindex(wards, fill_value=0)
    share = (totals["sum"] + _PRIOR_PATIENT_DAYS * usual) / (totals["size"] + _PRIOR_PATIENT_DAYS)
    return pd.Series(rounded(logit(share.to_numpy(float)) - logit(usual)), wards)


def designs(
    inpatients: pd.DataFrame, weekdays: np.ndarray, turnover: pd.Series
) -> list[pd.DataFrame]:
    """Return a design matrix for each day ahead. They differ only in the weekday."""
    return [_terms(inpatients, each_day, turnover) for each_day in weekdays.T]


def _terms(inpatients: pd.DataFrame, weekdays: np.ndarray, turnover: pd.Series) -> pd.DataFrame:
    """The steps are cumulative, so a sparse range follows the last."""
    rows, weekday = inpatients, weekdays[inpatients["origin"]]
    flags = {
        **{f"days_in_{n}": rows["days_in"] >= n for n in (0.5, 1, 2, 3, 4, 5, 7, 10, 14, 21)},
        **{name: weekday == number for number, name in enumerate(_WEEKDAYS)},
        **{f"age_{n}": rows["age"] >= n for n in (18, 50, 65, 80)},
        **{f"news2_{n}": rows["news2"] >= n for n in (0, 1, 2, 3, 5, 7)},
        "has_state": rows["on_oxygen"].notna(),
        "on_oxygen": rows["on_oxygen"] == 1,
        "intensive_care": rows["level_of_care"] == "icu",
        "end_of_life": rows["end_of_life"],
        "elective": rows["admission_type"] == "elective",
        "surgical": rows["specialty"] == "surgical",
        "ward_turnover": turnover.reindex(rows["ward"], fill_value=0.0),
    }
    columns = np.array([np.asarray(flag, float) for flag in flags.values()])
    return pd.DataFrame(columns.T, rows.index, list(flags), copy=False)


def fit_departures(inpatients: pd.DataFrame, designs: list[pd.DataFrame]) -> Iterator[Departures]:
    still_in = pd.Series(True, inpatients.index)
    for hours, design in zip(HORIZONS, designs, strict=True):
        died, discharged = inpatients[f"died_{hours}"], inpatients[f"discharged_{hours}"]
        alive = still_in & ~died
        discharge = _fit(design[alive], discharged[alive], _DISCHARGE_PRECISION)
        planned = inpatients[alive & inpatients["has_plans"]]
        revision = None
        if (
            planned["days_to_plan"].count() >= _FEWEST_PLANS
            and planned["origin"].nunique() >= _FEWEST_PLANNED_DAYS
        ):
            unplanned = _log_odds(discharge, design.loc[planned.index])
            revision = _fit(
                _plan_terms(planned, unplanned), discharged[planned.index], _DISCHARGE_PRECISION
            )
        yield Departures(
            death=_fit(design[still_in], died[still_in], _DEATH_PRECISION),
            discharge=discharge,
            planned_discharge=revision,
        )
        still_in = alive & ~discharged


def chances(
    days: tuple[Departures, ...],
    inpatients: pd.DataFrame,
    designs: list[pd.DataFrame],
    uses_risks: bool,
) -> Iterator[tuple[Floats, Floats]]:
    """Yield, for each horizon, every patient's cumulative chances of discharge and of death."""
    discharged = died = np.zeros(len(inpatients))
    # The same hazard on both days makes up a patient's 48-hour risk.
    daily_risk = 1 - np.sqrt(1 - inpatients["risk"].to_numpy(float))
    for day, design in zip(days, designs, strict=True):
        log_odds = _log_odds(day.discharge, design)
        if day.planned_discharge:
            revised = _log_odds(day.planned_discharge, _plan_terms(inpatients, log_odds))
            log_odds = np.where(inpatients["has_plans"], revised, log_odds)
        still_in, dies = 1 - discharged - died, expit(_log_odds(day.death, design))
        dies = np.where(uses_risks & ~np.isnan(daily_risk), daily_risk, dies)
        discharged = discharged + still_in * (1 - dies) * expit(log_odds)
        died = died + still_in * dies
        yield discharged, died


def _plan_terms(inpatients: pd.DataFrame, log_odds: Floats) -> pd.DataFrame:
    days = inpatients["days_to_plan"]
    steps = {f"plan_within_{n}": days <= n for n in (-1, 0, 1, 2, 3, 5)}
    return pd.DataFrame({"without_plan": log_odds, "has_plan": days.notna(), **steps}, dtype=float)


def _fit(design: pd.DataFrame, happened: pd.Series, precision: float) -> Logistic:
    model = fit_ridge(design, happened, precision)
    predictor, events = design.to_numpy() @ model.coefficients, happened.to_numpy(float)
    # Van Houwelingen and le Cessie's shrinkage, without which a short history's chances are too
    # extreme. Its χ² compares the model with one chance for everyone.
    usual = np.full(len(events), (events.sum() + 0.5) / (len(events) + 1))
    chi_squared = 2 * (
        log_likelihood(events, expit(model.intercept + predictor)) - log_likelihood(events, usual)
    )
    shrinkage = 1 - design.shape[1] / max(chi_squared, 2 * design.shape[1])
    level = brentq(lambda each: (expit(each + shrinkage * predictor) - usual).sum(), -50, 50)
    intercept, *coefficients = rounded(np.append(level, shrinkage * model.coefficients))
    return Logistic(intercept=intercept, terms=tuple(zip(design, coefficients, strict=True)))


def _log_odds(model: Logistic, design: pd.DataFrame) -> Floats:
    coefficients = pd.Series(dict(model.terms))
    return model.intercept + design[coefficients.index].to_numpy() @ coefficients.to_numpy()
