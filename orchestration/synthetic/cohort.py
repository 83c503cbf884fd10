"""Arrivals: their times and reasons, and the patients' lasting traits."""

from enum import IntEnum

import numpy as np

from orchestration.synthetic.arrays import chance, logistic, records
from orchestration.synthetic.clock import HOUR, YEAR, Clock
from orchestration.synthetic.hospital import Hospital


class Reason(IntEnum):
    MEDICAL = 0
    COVID = 1
    SURGICAL = 2
    ELECTIVE = 3
    CHILD = 4


HOSPITALS = ("Northfield General", "Southbank Infirmary")
ETHNICITIES = {
    "White": 0.76,
    "Asian": 0.07,
    "Black": 0.03,
    "Mixed": 0.01,
    "Other": 0.02,
    None: 0.11,
}
# ICD-10 code: prevalence at 70, and the change in its log odds for each ten years.
COMORBIDITIES = {
    "I10": (0.40, 0.45),  # hypertension
    "E11.9": (0.21, 0.2),  # diabetes
    "K74.6": (0.04, 0.0),  # cirrhosis
    "J45.9": (0.12, -0.1),  # asthma
    "J44.9": (0.14, 0.3),  # COPD
    "I50.9": (0.20, 0.55),  # heart failure
    "I63.9": (0.05, 0.5),  # stroke
    "N18.3": (0.11, 0.55),  # chronic kidney disease
    "C34.9": (0.08, 0.2),  # lung cancer
    "C91.1": (0.03, 0.2),  # leukaemia
    "D84.9": (0.015, 0.0),  # immunodeficiency
    "F03": (0.03, 1.1),  # dementia
}

_EMERGENCY_WEEK = np.array([1.2, 1.1, 1.03, 1.0, 0.97, 0.82, 0.88])
_ELECTIVE_WEEK = np.array([1.9, 1.8, 1.6, 1.2, 0.4, 0.05, 0.05])
_EMERGENCY_DAY = np.repeat([0.6, 0.4, 0.6, 1.3, 1.5, 1.5, 1.2, 0.9], 3)
_ELECTIVE_DAY = np.repeat([0.0, 1.0, 0.2, 0.0], [7, 3, 4, 10])
_CHILD_SHARE = 0.015


def covid_wave(clock: Clock, times: np.ndarray) -> np.ndarray:
    """Return COVID-19 arrivals relative to their steady level: one wave, before mid-history."""
    progress = (times - clock.start) / (clock.end - clock.start)
    return 1 + 1.1 * np.exp(-0.5 * ((progress - 0.4) / 0.08) ** 2)


def draw_arrivals(hospital: Hospital, clock: Clock) -> np.recarray:
    """Draw one row per admission, in order of arrival."""
    rng = hospital.random("arrivals")
    hours = np.arange(clock.start, clock.end - HOUR + 1, HOUR)
    weekday, hour = clock.weekday(hours), clock.hour(hours)
    wave = covid_wave(clock, hours)
    emergency = _EMERGENCY_WEEK[weekday] * _EMERGENCY_DAY[hour]
    # The wave keeps other patients away, and postpones planned surgery most of all.
    intensity = np.array(
        [
            emergency / wave**0.4,
            emergency * wave,
            emergency / wave**0.4,
            _ELECTIVE_WEEK[weekday] * _ELECTIVE_DAY[hour] / wave,
            emergency,
        ]
    )
    other = 1 - hospital.covid_share
    adults = np.array([0.62 * other, hospital.covid_share, 0.13 * other, 0.25 * other])
    shares = np.append(adults * (1 - _CHILD_SHARE), _CHILD_SHARE)
    weights = intensity * (shares / intensity.sum(axis=1))[:, None]
    size = hospital.admissions
    reason, slot = np.divmod(rng.choice(weights.size, size, p=weights.ravel()), len(hours))
    admitted_at = hours[slot] + rng.integers(1, HOUR, size)
    order = np.argsort(admitted_at, kind="stable")
    return records(
        stay=np.arange(size),
        admitted_at=admitted_at[order],
        reason=reason[order],
        site=(chance(rng, 0.35, size) & (reason[order] != Reason.CHILD)).astype(np.int64),
    )


def draw_people(hospital: Hospital, arrivals: np.recarray) -> np.recarray:
    """Draw a person for each arrival, with the traits that last from one stay to the next."""
    rng = hospital.random("people")
    size = len(arrivals)
    child = arrivals.reason == Reason.CHILD
    age_skew = np.array([1.3, 1.5, 2.0, 1.9, 1.0])[arrivals.reason]
    age = np.where(child, rng.uniform(5, 16, size), 18.1 + 81 * rng.beta(2.2, age_skew))
    decades = (age - 70) / 10
    ill_health = rng.normal(size=size)
    prevalence, slope = np.array(list(COMORBIDITIES.values())).T
    log_odds = np.log(prevalence / (1 - prevalence)) + np.outer(decades, slope)
    has = rng.random(log_odds.shape) < logistic(log_odds + 0.6 * ill_health[:, None])
    has[child] = False
    condition = dict(zip(COMORBIDITIES, has.T, strict=True))
    male = chance(rng, 0.52, size)
    frailty = 4.1 + 0.65 * decades + 0.9 * ill_health + condition["F03"] + rng.normal(0, 0.8, size)
    log_creatinine = 0.05 * decades + 0.18 * male + condition["N18.3"] * rng.gamma(1.5, 0.4, size)
    return records(
        patient=arrivals.stay,
        born_at=arrivals.admitted_at - (age * YEAR).astype(np.int64),
        male=male,
        ethnicity=rng.choice(len(ETHNICITIES), size, p=list(ETHNICITIES.values())),
        frailty=np.clip(np.rint(frailty), 1, 9),
        comorbidities=has @ (1 << np.arange(len(COMORBIDITIES))),
        dementia=condition["F03"],
        retains_co2=condition["J44.9"] & chance(rng, 0.42, size),
        usual_creatinine=68 * np.exp(log_creatinine + rng.normal(0, 0.2, size)),
        height=rng.normal(162 + 13 * male, 7),
        bmi=rng.lognormal(np.log(27.3), 0.2, size),
    )
