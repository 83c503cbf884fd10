"""Forecasts for past days, each from a model fitted only to the days before it."""

import numpy as np
import pandas as pd

from scoring.estimators.errors import TooFewRowsError
from scoring.evaluation.discrimination import auroc
from scoring.forecast.census import Census
from scoring.forecast.fit import TRAINING_DAYS, fit, occupied_after
from scoring.forecast.places import KEY
from scoring.forecast.predict import Forecast, calendar_of, predict
from scoring.forecast.release import HORIZONS

BACKTEST_DAYS = 56
# The last two origins have not reached their 48 hours.
_UNFINISHED = 2
_CHANCE_BANDS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1])


def replay(
    census: Census, origins: pd.DatetimeIndex, days: int = BACKTEST_DAYS, refit_days: int = 28
) -> Forecast | None:
    """Return forecasts with what happened, for the last `days` origins whose outcome is known."""
    end = len(origins) - _UNFINISHED
    start, beds, patients = max(end - days, 0), [], []
    while start < end:
        try:
            release = fit(census, origins[max(start - TRAINING_DAYS, 0) : start + 1])
        except TooFewRowsError:
            start += 7
            continue
        times = origins[start : min(start + refit_days, end)]
        forecast = predict(release, census, times)
        rows = forecast.beds
        beds.append(
            rows.assign(
                origin=rows["origin"] + start,
                day=calendar_of(release, census).days(times)[rows["origin"]],
                actual=occupied_after(census, times, rows),
                last_week=occupied_after(census, times, rows, shift_days=-7),
            )
        )
        patients.append(census.with_outcomes(forecast.patients, times))
        start += refit_days
    if not beds:
        return None
    return Forecast(pd.concat(beds, ignore_index=True), pd.concat(patients, ignore_index=True))


def summarise(replayed: pd.DataFrame) -> pd.DataFrame:
    """Return the errors for each horizon and place."""
    actual = replayed["actual"]
    error = replayed["expected_occupied"] - actual
    measures = pd.DataFrame(
        {
            "mean_absolute_error": error.abs(),
            "error_same_as_today": (replayed["occupied_now"] - actual).abs(),
            "error_same_as_last_week": (replayed["last_week"] - actual).abs(),
            "mean_error": error,
            "interval_coverage": actual.between(
                replayed["occupied_low"], replayed["occupied_high"]
            ),
        }
    )
    places = replayed.groupby(KEY)
    days = places["day"].agg(first_day="min", last_day="max", days_tested="size")
    errors = measures.groupby([replayed[key] for key in KEY]).mean()
    return days.join(errors).join(places["method"].first()).reset_index()


def summarise_discharges(patients: pd.DataFrame) -> pd.DataFrame:
    """Set expected against observed discharges, for everyone and for each band of chance."""
    rows = []
    for hours in HORIZONS:
        chance, left = patients[f"discharge_chance_{hours}h"], patients[f"discharged_{hours}"]
        band = np.digitize(chance, _CHANCE_BANDS[1:-1])
        groups = [(0, 1, band >= 0)]
        groups += [(*_CHANCE_BANDS[each : each + 2], band == each) for each in np.unique(band)]
        area = auroc(left, chance).value if left.nunique() == 2 else None
        rows += [
            {
                "horizon_hours": hours,
                "lowest_chance": float(lowest),
                "highest_chance": float(highest),
                "patient_days": chosen.sum(),
                "expected_discharges": chance[chosen].sum(),
                "observed_discharges": left[chosen].sum(),
                "auroc": area if highest - lowest == 1 else None,
            }
            for lowest, highest, chosen in groups
        ]
    return pd.DataFrame(rows)
