from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from orchestration.synthetic import Drift, Hospital, write_extract
from orchestration.synthetic.simulation import simulate_hospital
from tests.unit.synthetic import cohorts
from tests.unit.synthetic.reading import END, one, open_extract

# The papers' figure and the distance allowed from it. "medical" figures are York's means (Faisal
# 2022); "covid" ones are medians from Cambridge (Wiegand 2022) and Vienna (Heber 2022).
PAPERS = {
    "medical died": (0.082, 0.02),
    "medical age": (67.4, 3),
    "medical male": (0.512, 0.04),
    "medical on_oxygen": (0.13, 0.04),
    "medical not_alert": (0.106, 0.04),
    "medical scale_2": (0.061, 0.02),
    "medical respiratory_rate": (19.8, 1.5),
    "medical heart_rate": (89.1, 4),
    "medical temperature": (36.4, 0.3),
    "medical systolic_bp": (141.8, 4),
    "medical diastolic_bp": (79.2, 3),
    "medical spo2": (96.3, 0.7),
    "medical albumin": (40.3, 2),
    "medical creatinine": (106.3, 10),
    "medical haemoglobin": (126.1, 4),
    "medical potassium": (4.4, 0.15),
    "medical sodium": (138.3, 1),
    "medical urea": (7.9, 1),
    "medical wcc": (10.3, 1),
    "covid died": (0.17, 0.04),
    "covid age": (67, 3),
    "covid days": (7.5, 1.5),
    "covid frailty": (5, 0.5),
    "covid heart_rate": (83, 5),
    "covid respiratory_rate": (19, 1),
    "covid wcc": (6.9, 0.7),
    "covid ph": (7.43, 0.03),
    "covid il6": (13.4, 4),
    "covid ldh": (290, 30),
    "covid crp": (50, 15),
    "covid platelets": (192, 20),
    # Cambridge's counts give 1.7% and 1.9%, and its figure captions 2.8% and 3.1%.
    "landmark died": (0.024, 0.007),
    "day 4 died": (0.15, 0.05),
    "day 4 platelet slope": (15, 6),
}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return open_extract(cohorts.REFERENCE, tmp_path_factory.mktemp("extract"))


@pytest.fixture(scope="module")
def summaries(db):
    return cohorts.summaries(db)


@pytest.mark.parametrize("name", PAPERS)
def test_summary_resembles_the_papers(summaries, name):
    expected, tolerance = PAPERS[name]
    assert summaries[name] == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize("model", ["bedside", "bloods", "48 hours", "day 4"])
def test_discrimination_is_near_the_papers(summaries, model):
    assert 0.82 < summaries[f"auroc {model}"] < 0.92


def test_there_is_enough_to_fit_and_to_benchmark(summaries):
    assert summaries["day 4 complete"] > 0.8
    assert summaries["observations per admission"] == pytest.approx(400, rel=0.1)


def test_a_blood_gas_is_a_bad_sign(db):
    stays = cohorts.first_values(db)
    assert stays.died[stays.ph.notna()].mean() > 2 * stays.died[stays.ph.isna()].mean()


def test_covid_comes_in_a_wave(db):
    monthly = """
        select count(*) as cases from stays where covid
        group by date_trunc('month', admitted_at) having count(distinct admitted_at::date) > 27
    """
    assert one(db, f"select max(cases) / median(cases) from ({monthly})") > 1.5


def test_weekday_rhythm_beats_naive_forecasts(db):
    days = db.sql("""
        select t, isodow(t) as weekday, count(*) as census
        from range(timestamp '2025-07-01 06:00', timestamp '2026-03-01', interval 1 day) days(t)
        join stays on admitted_at <= t and coalesce(discharged_at, 'infinity') > t
        group by t order by t
    """).df()
    days["change"] = days.census.diff()
    past, future = days[:120], days[120:]
    usual_change = future.weekday.map(past.groupby("weekday").change.mean())
    naive = min(future.change.abs().mean(), days.census.diff(7)[120:].abs().mean())
    assert (future.change - usual_change).abs().mean() < 0.8 * naive


def test_expected_discharge_dates_are_informative_but_fallible(db, tmp_path):
    snapshots = []
    for back in range(20, 48, 4):
        until = END - timedelta(days=back)
        files = write_extract(
            cohorts.REFERENCE, tmp_path, since=until - timedelta(days=3), until=until
        )
        rows = pd.read_csv(files[-1], parse_dates=["expected_discharge_at"])
        rows = rows[rows.outcome.isna() & rows.expected_discharge_at.notna()]
        snapshots.append(rows.assign(tomorrow=until.replace(tzinfo=None) + timedelta(days=1)))
    ended = db.sql("select admission_id, discharged_at as left_at from stays").df()
    rows = pd.concat(snapshots).merge(ended)
    left = (rows.left_at < rows.tomorrow).groupby(rows.expected_discharge_at < rows.tomorrow).mean()
    assert 3 * left[False] < left[True] < 0.8


@pytest.mark.parametrize(
    ("admissions", "days", "census"), [(2_500, None, 100), (10_000, 64, 1_000)]
)
def test_census_follows_admissions_per_day(admissions, days, census):
    simulation = simulate_hospital(Hospital(admissions, 5, END, days=days))
    last_week = simulation.clock.end - 1440 * np.arange(7)[:, None]
    inpatients = (simulation.stays.admitted_at <= last_week) & (
        simulation.stays.ended_at > last_week
    )
    assert inpatients.sum(axis=1).mean() == pytest.approx(census, rel=0.2)


def test_drift_multiplies_deaths_at_the_same_signs(db, tmp_path):
    start = END - timedelta(days=120)
    drifted = open_extract(replace(cohorts.REFERENCE, drift=Drift(start, 2)), tmp_path)
    signs = ["age", "heart_rate", "respiratory_rate", "sf_ratio"]
    stable, rows = (cohorts.landmarks(d, "emergency_medical").dropna() for d in (db, drifted))
    model = cohorts.logistic_model().fit(stable[signs], stable.died.astype(bool))
    rows["expected"] = model.predict_proba(rows[signs])[:, 1]
    totals = rows.groupby(rows.t >= start.replace(tzinfo=None))[["died", "expected"]].sum()
    before, after = totals.died / totals.expected
    assert before == pytest.approx(1, abs=0.2)
    assert 1.4 < after < 2.3
