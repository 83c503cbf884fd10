"""Marts drawn from known models, so that a fit has a truth to recover."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
from scipy.special import expit

from scoring.fitting.candidates import placeholder
from scoring.fitting.history import SiteHistory, columns_for
from scoring.fitting.options import FitOptions
from scoring.registry import RISK_MODELS

AS_OF = datetime(2025, 3, 1)
COLUMNS = columns_for(
    placeholder(model, FitOptions(variant=variant))
    for model in RISK_MODELS
    for variant in ("full", "boosted")
)
ADMISSION_TRUTH = {"age": 0.04, "news2": 0.3, "covid_19": -1.0, "age:covid_19": 0.03}
DYNAMIC_TRUTH = {"respiratory_rate_min": 0.15, "sf_ratio_min": -0.008, "urea_latest": 0.12}
DYNAMIC_BASELINE = 0.03
NO_ROWS = pd.DataFrame()


def quiet(text):
    pass


def _mart(name, length, given):
    return pd.DataFrame({column: np.full(length, np.nan) for column in COLUMNS[name]} | given)


def _stays(count, random):
    """One stay for each patient, all within 2024, and none ended yet."""
    hours = np.sort(random.integers(0, 366 * 24, count))
    admitted = pd.Timestamp("2024-01-01") + pd.to_timedelta(hours, unit="h")
    scores = ("news2", "carm_n", "carm_nb", "isaric_4c", "day_4")
    has_covid = random.integers(0, 2, count)
    given = {
        "admission_id": [f"stay-{n:06}" for n in range(count)],
        "patient_id": [f"person-{n:06}" for n in range(count)],
        "hospital": random.choice(["North", "South"], count),
        "admitted_at": admitted,
        "ended_at": admitted + pd.Timedelta(days=8),
        "outcome": "alive",
        "age": random.uniform(30, 95, count),
        "male": random.integers(0, 2, count),
        "ethnicity": random.choice(["white", "asian"], count),
        **dict.fromkeys(["has_covid", "covid_19", "covid_confirmed"], has_covid),
        **{f"{score}_time": admitted + pd.Timedelta(hours=1) for score in scores},
        **dict.fromkeys(["news2", "index_news2", "day_4_news2"], random.poisson(3, count) * 1.0),
    }
    return _mart("admission_features", count, given)


def _outcomes(predictor, random):
    return np.where(random.random(len(predictor)) < expit(predictor), "died", "alive")


def admission_history(count, seed=0):
    """Death follows ADMISSION_TRUTH. Albumin is the one blood test, and oxygen is never given."""
    random = np.random.default_rng(seed)
    stays = _stays(count, random).assign(
        index_respiratory_rate=random.uniform(12, 30, count),
        index_heart_rate=random.uniform(60, 120, count),
        index_on_oxygen=0,
        index_alertness="alert",
        first_albumin=random.normal(40, 5, count),
    )
    x = stays[["age", "news2", "covid_19"]].assign(both=stays["age"] * stays["covid_19"])
    stays["outcome"] = _outcomes(-6.5 + x.to_numpy() @ [*ADMISSION_TRUTH.values()], random)
    return SiteHistory(stays, NO_ROWS, NO_ROWS, AS_OF, "UTC")


def day_4_history(count, seed=0):
    """Death follows age and the level of LDH. CRP is noise, and no other test is done."""
    random = np.random.default_rng(seed)
    stays, parts = _stays(count, random), []
    for test, mean, spread in (("crp", 80, 20), ("ldh", 300, 60)):
        level, slope = random.normal(mean, spread, count), random.normal(0, 8, count)
        for day in range(5):
            value = level + slope * (day - 2) + random.normal(0, 10, count)
            parts.append(stays[["admission_id"]].assign(concept=test, day=day, value=value))
    stays["outcome"] = _outcomes(-11.5 + 0.06 * stays["age"] + 0.02 * level, random)
    return SiteHistory(stays, NO_ROWS, pd.concat(parts, ignore_index=True), AS_OF, "UTC")


def dynamic_history(count, seed=0, landmarks=4):
    """The 48-hour incidence of death follows DYNAMIC_TRUTH. A death or discharge ends the stay."""
    random = np.random.default_rng(seed)
    stays = _stays(count, random)
    stay, number = np.divmod(np.arange(count * landmarks), landmarks)
    size = len(stay)

    def sometimes(values):
        return np.where(random.random(size) < 0.3, np.nan, values)

    given = {
        **{name: stays[name].to_numpy()[stay] for name in ("admission_id", "patient_id", "age")},
        "has_covid": stays["has_covid"].to_numpy()[stay],
        "kind": "landmark",
        "landmark_number": number,
        "prediction_time": stays["admitted_at"].to_numpy()[stay]
        + pd.to_timedelta(6 + 48 * number, unit="h"),
        "respiratory_rate_min": random.normal(18, 4, size),
        "sf_ratio_min": random.normal(400, 70, size),
        "heart_rate_mean": random.normal(85, 12, size),
        "urea_latest": sometimes(random.gamma(3, 2.5, size)),
        **{f"{test}_latest": sometimes(random.gamma(3, 3, size)) for test in ("wcc", "crp", "il6")},
        "frailty": sometimes(random.integers(1, 10, size)),
        **dict.fromkeys(["news2", "news2_at_least"], random.poisson(3, size)),
        **dict.fromkeys(["vital_sign_count", "observation_count"], 20),
    }
    rows = _mart("landmark_features", size, given)
    predictor = rows[list(DYNAMIC_TRUTH)].fillna(0) @ pd.Series(DYNAMIC_TRUTH)
    hours = 48 * random.exponential(size=size) / (DYNAMIC_BASELINE * np.exp(predictor))
    died = hours <= 48
    left = ~died & (random.random(size) < 0.1)
    rows["outcome"] = np.where(died, "died", "alive")
    rows["hours_to_end"] = np.select([died, left], [hours, random.uniform(1, 48, size)], 500)
    rows["dynamic_48h_event"] = np.select([died, left], ["death", "discharge"], "censored")
    ended = died | left
    rows = rows[ended.groupby(stay).cumsum() == ended].reset_index(drop=True)
    stays["outcome"] = rows.groupby("admission_id")["outcome"].last().to_numpy()
    return SiteHistory(stays, rows, NO_ROWS, AS_OF, "UTC")


def edited(history, rows, **values):
    """The history, with new values in some rows of its admissions."""
    stays = history.admissions.copy()
    for column, value in values.items():
        stays.loc[rows, column] = value
    return replace(history, admissions=stays)
