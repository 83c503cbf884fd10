"""Forecasts for past days, each from a model fitted only to the days before it."""

import pandas as pd

from scoring.estimators.errors import TooFewRowsError
from scoring.forecast.census import Census, days_of
from scoring.forecast.fit import TRAINING_DAYS, fit, occupied_after
from scoring.forecast.predict import KEY, predict

# The last two origins have not reached their 48 hours.
_UNFINISHED = 2


def replay(
    census: Census, origins: pd.DatetimeIndex, days: int = 56, refit_days: int = 28
) -> pd.DataFrame:
    """Return forecasts and actual counts for the last `days` origins whose outcome is known."""
    end = len(origins) - _UNFINISHED
    start, frames = max(end - days, 0), []
    while start < end:
        try:
            release = fit(census, origins[max(start - TRAINING_DAYS, 0) : start + 1])
        except TooFewRowsError:
            start += 7
            continue
        times = origins[start : min(start + refit_days, end)]
        rows = predict(release, census, times)
        frames.append(
            rows.assign(
                day=days_of(times, census.timezone, release.time_of_day)[rows["origin"]],
                actual=occupied_after(census, times, rows),
                last_week=occupied_after(census, times, rows, shift_days=-7),
            )
        )
        start += refit_days
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def summarise(replayed: pd.DataFrame) -> pd.DataFrame:
    """Return the errors for each horizon and ward, and for the whole hospital."""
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
    days = replayed.groupby(KEY)["day"].agg(first_day="min", last_day="max", days_tested="size")
    return days.join(measures.groupby([replayed[key] for key in KEY]).mean()).reset_index()
