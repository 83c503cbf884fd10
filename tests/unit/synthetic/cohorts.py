"""The papers' three cohorts, drawn plainly from an extract, and their summaries.

`python -m tests.unit.synthetic.cohorts` prints the figures in the manual.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from orchestration.synthetic import Hospital
from tests.unit.synthetic.reading import END, one, open_extract

REFERENCE = Hospital(10_000, seed=1, end=END)
SIGNS = ["respiratory_rate", "heart_rate", "temperature", "systolic_bp", "diastolic_bp", "spo2"]
BLOODS = ["albumin", "creatinine", "haemoglobin", "potassium", "sodium", "urea", "wcc"]
SERIAL = ["ldh", "crp", "platelets", "creatinine", "lymphocytes"]


def first_values(db):
    """Ended emergency medical stays, with the first value of each measurement."""
    firsts = ", ".join(
        f"arg_min(value, observed_at) filter (concept = '{name}') as {name}"
        for name in [*SIGNS, *BLOODS, "ldh", "crp", "platelets", "ph", "il6", "frailty"]
    )
    return db.sql(f"""
        select any_value(patient_id) as patient_id, any_value(died) as died, any_value(age) as age,
            any_value(sex = 'male') as male, any_value(covid) as covid, any_value(days) as days,
            coalesce(bool_or(concept = 'oxygen_device' and text != 'air'
                and observed_at < admitted_at + interval 1 hour), false) as on_oxygen,
            bool_or(concept = 'alertness' and text != 'alert'
                and observed_at < admitted_at + interval 1 hour) as not_alert,
            bool_or(concept = 'spo2_scale' and text = '2') as scale_2, {firsts}
        from stays join readings using (admission_id)
        where emergency_medical and outcome is not null
        group by admission_id order by admission_id
    """).df()


def landmarks(db, where="covid"):
    """A row a day from six hours in, until end-of-life care, with death in the next 48 hours."""
    return db.sql(f"""
        with days as (
            select *,
                unnest(range(admitted_at + interval 6 hour, discharged_at, interval 1 day)) as t
            from stays where {where}
        ), oxygen as (
            select admission_id, observed_at,
                coalesce(
                    max(value) filter (concept = 'fio2'),
                    0.2 + 0.05 * max(value) filter (concept = 'oxygen_flow'),
                    0.21
                ) as fio2
            from readings where concept in ('oxygen_device', 'oxygen_flow', 'fio2')
                and (value is not null or concept = 'oxygen_device')
            group by all
        ), signs as (
            select readings.*, coalesce(fio2, 0.21) as fio2
            from readings asof left join oxygen using (admission_id, observed_at)
            where concept in ('heart_rate', 'respiratory_rate', 'spo2')
        )
        select patient_id, t, age, died and discharged_at <= t + interval 48 hour as died,
            avg(value) filter (concept = 'heart_rate') as heart_rate,
            min(value) filter (concept = 'respiratory_rate') as respiratory_rate,
            min(value / fio2) filter (concept = 'spo2') as sf_ratio
        from days join signs on signs.admission_id = days.admission_id
            and observed_at > t - interval 24 hour and observed_at <= t
        where not exists (
            from interventions where admission_id = days.admission_id
                and kind = 'end_of_life_care' and started_at <= t
        )
        group by all order by all
    """).df()


def day_4(db):
    """Confirmed cases still in after day 4, with each test's level and slope given two days."""
    lines = ", ".join(
        f"regr_{fit}(value, day - 2) filter (concept = '{name}') as {name}_{fit}"
        for name in SERIAL
        for fit in ("avgy", "slope")
    )
    return db.sql(f"""
        select patient_id, died, age, {lines}
        from (
            select *, date_diff('day', admitted_at, observed_at) as day
            from stays join readings using (admission_id)
            where covid and date_diff('day', admitted_at, discharged_at) > 4
        )
        where day <= 4 group by admission_id, patient_id, died, age order by admission_id
    """).df()


def logistic_model():
    return make_pipeline(StandardScaler(), LogisticRegression())


def auroc(rows, predictors):
    """Of a plain logistic regression on complete rows, in five folds by patient."""
    rows = rows.dropna(subset=predictors)
    died = rows.died.astype(bool)
    score = cross_val_predict(
        logistic_model(),
        rows[predictors].astype(float),
        died,
        groups=rows.patient_id,
        cv=GroupKFold(5),
        method="decision_function",
    )
    return roc_auc_score(died, score)


def summaries(db):
    medical, daily, serial = first_values(db), landmarks(db), day_4(db)
    covid, other = medical[medical.covid], medical[~medical.covid]
    # York's emergency medical admissions, of which 9% had COVID-19.
    york = pd.concat([other, covid.sample(len(other) // 10, random_state=0)])
    bedside = ["age", "male", "covid", "on_oxygen", "not_alert", *SIGNS]
    logged = medical.assign(**{name: np.log(medical[name]) for name in BLOODS})
    york_means = ["died", "age", "male", "on_oxygen", "not_alert", "scale_2", *SIGNS, *BLOODS]
    covid_medians = ["age", "days", "frailty", "heart_rate", "respiratory_rate", "wcc", "ph", "il6"]
    return {
        "observations per admission": one(db, "select count(*) from observations")
        / one(db, "select count(*) from stays"),
        **{f"medical {name}": york[name].astype(float).mean() for name in york_means},
        "covid died": covid.died.mean(),
        **{f"covid {n}": covid[n].median() for n in [*covid_medians, "ldh", "crp", "platelets"]},
        "landmark died": daily.died.mean(),
        "day 4 died": serial.dropna().died.mean(),
        "day 4 complete": len(serial.dropna()) / len(serial),
        "day 4 platelet slope": serial.platelets_slope.median(),
        "auroc bedside": auroc(medical, bedside),
        "auroc bloods": auroc(logged, bedside + BLOODS),
        "auroc 48 hours": auroc(daily, ["age", "heart_rate", "respiratory_rate", "sf_ratio"]),
        "auroc day 4": auroc(serial, list(serial.columns[2:])),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, figure in summaries(open_extract(REFERENCE, Path(folder))).items():
            print(f"{name:30}{figure:8.3f}")
