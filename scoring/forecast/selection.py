"""Letting the backtest decide which wards to hold steady, and whether to use the 48-hour risks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scoring.forecast.backtest import replay, summarise, summarise_discharges
from scoring.forecast.census import Census
from scoring.forecast.departures import log_likelihood, rounded
from scoring.forecast.fit import fit
from scoring.forecast.places import KEY, WARD
from scoring.forecast.predict import with_intervals
from scoring.forecast.release import ForecastRelease
from scoring.forecast.steady import MODEL, hold_steady

_FEWEST_DEATHS = 10
# The share by which the risks' total may miss the deaths, or two standard errors if that is more.
_TOLERANCE = 0.2
# A ward that never changed in the backtest still can.
_LEAST_VARIANCE = 0.25


@dataclass(frozen=True)
class Tested:
    release: ForecastRelease
    # The summaries of the backtest. Both are empty until there is history enough for one.
    beds: pd.DataFrame
    discharges: pd.DataFrame


def fit_and_test(
    census: Census, origins: pd.DatetimeIndex, risk_release_id: str | None, *, is_synthetic: bool
) -> Tested:
    """`risk_release_id` made the census's risks. Raises `TooFewRowsError`."""
    release = fit(census, origins, is_synthetic=is_synthetic)
    if not (replayed := replay(census, origins)):
        return Tested(release, pd.DataFrame(), pd.DataFrame())
    steady, beds = steady_wards(replayed.beds)
    choices = {
        "steady_wards": steady,
        "risk_release_id": risk_release_id if risks_do_better(replayed.patients) else None,
    }
    release = ForecastRelease.model_validate(dict(release) | choices)
    return Tested(release, beds, summarise_discharges(replayed.patients))


def steady_wards(replayed: pd.DataFrame) -> tuple[list[tuple[int, str, float]], pd.DataFrame]:
    """Return the wards to hold steady, and the backtest's summary with them held."""
    errors = replayed.assign(squared=(replayed["occupied_now"] - replayed["actual"]) ** 2)
    variances = errors.groupby(KEY)["squared"].mean().clip(lower=_LEAST_VARIANCE)
    of_model = summary = summarise(replayed)
    steady: list[tuple[int, str, float]] = []
    # Holding one ward moves the others a little, and may tip another over.
    while len(worse := _worse_than_no_change(summary)):
        steady += [
            (hours, ward, rounded(variances[hours, WARD, ward]))
            for hours, ward in zip(worse["horizon_hours"], worse["place"], strict=True)
        ]
        summary = summarise(with_intervals(hold_steady(replayed, steady)))
    return sorted(steady), summary.assign(error_of_model=of_model["mean_absolute_error"])


def _worse_than_no_change(summary: pd.DataFrame) -> pd.DataFrame:
    is_worse = summary["mean_absolute_error"] > summary["error_same_as_today"]
    return summary[is_worse & (summary["level"] == WARD) & (summary["method"] == MODEL)]


def risks_do_better(patients: pd.DataFrame) -> bool:
    """Whether the risks told who would die better than the forecast did, and about how many."""
    scored = patients.dropna(subset="risk")
    died, risk = scored["died_48"].to_numpy(float), scored["risk"].to_numpy(float)
    deaths, own = died.sum(), scored["death_chance_48h"].to_numpy()
    return bool(
        deaths >= _FEWEST_DEATHS
        and log_likelihood(died, risk) > log_likelihood(died, own)
        and abs(risk.sum() - deaths) <= max(_TOLERANCE * deaths, 2 * np.sqrt(deaths))
    )
