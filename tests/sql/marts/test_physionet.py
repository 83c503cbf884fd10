"""Real intensive care records (PhysioNet/CinC Challenge 2012), as of a morning with full wards."""

import csv
import os
from datetime import datetime

import pandas as pd
import pytest

from tests.sql.marts.comparison import KEYS, assert_same, expected_marts, mart_rows
from tests.sql.marts.reference.records import read_stays

AS_OF = datetime(2024, 7, 1, 7)
STRIDE = int(os.environ.get("WARDCAST_PHYSIONET_STRIDE", "20"))


@pytest.fixture(scope="module")
def folder(public_data):
    return public_data / "physionet2012"


@pytest.fixture(scope="module")
def sample(folder):
    """Every inpatient, and some of the others. Here a patient's id is also their admission's."""
    rows = [row for row in _rows(folder, "admissions") if row["admitted_at"] <= str(AS_OF)]
    inpatients = [row for row in rows if row["discharged_at"] > str(AS_OF)]
    return {row["patient_id"] for row in inpatients + rows[::STRIDE]}


@pytest.fixture(scope="module")
def sampled(folder, sample, tmp_path_factory):
    """The input files, cut down to the sample."""
    sampled = tmp_path_factory.mktemp("physionet")
    for path in folder.rglob("*.csv*"):
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        if owners := [name for name in ("patient_id", "admission_id") if name in rows]:
            rows = rows[rows[owners[0]].isin(sample)]
        rows.to_csv(sampled / path.name.removesuffix(".gz"), index=False)
    return sampled


@pytest.fixture(scope="module")
def expected(sampled):
    return expected_marts(read_stays(sampled, "UTC", AS_OF), AS_OF, "UTC", "all_adults")


@pytest.fixture(scope="module")
def site(sampled, sites):
    site = sites.new(input={"path": str(sampled)})
    site.run_steps(AS_OF)
    return site


def _rows(folder, table):
    with (folder / f"{table}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def published_linear_predictor(row):
    """The coefficients of Wiegand et al., BMJ Open 2022."""
    needed = {"heart_rate_mean": 0.00282, "respiratory_rate_min": 0.102, "sf_ratio_min": -0.0116}
    optional = {
        "frailty": (0.0678, 0.0513),
        "wcc_latest": (0.00651, -0.0015),
        "acidosis": (3.18, 0.22),
        "il6_latest": (0.000166, -0.0218),
    }
    if row["fio2_unknown"] or any(row[name] is None for name in needed):
        return None
    return (
        -0.516 * (row["age"] < 75)
        - 0.245 * (row["age"] < 80)
        + sum(beta * row[name] for name, beta in needed.items())
        + sum(
            absent if row[name] is None else beta * row[name]
            for name, (beta, absent) in optional.items()
        )
    )


@pytest.mark.parametrize("mart", KEYS)
def test_mart_equals_the_reference(site, expected, mart):
    assert_same(mart_rows(site, mart), expected[mart])


def test_the_board_holds_everyone_in_hospital_in_their_wards(site, folder):
    wards = {row["admission_id"]: row["ward"] for row in _rows(folder, "ward_stays")}
    census = {
        row["admission_id"]: wards[row["admission_id"]]
        for row in _rows(folder, "admissions")
        if row["admitted_at"] <= str(AS_OF) < row["discharged_at"]
    }
    board = site.rows("select admission_id, ward from reporting.ward_board")
    assert sorted(tuple(row.values()) for row in board) == sorted(census.items())
    assert site.row("select status, as_of, census from reporting.runs") == {
        "status": "published",
        "as_of": AS_OF,
        "census": len(census),
    }


def test_the_board_shows_the_current_scores(site, expected):
    rows = site.rows("select * from reporting.ward_board")
    scores = {
        (id,): {
            "dynamic_48h_linear_predictor": published_linear_predictor(row)
            if row["is_eligible"]
            else None,
            "dynamic_48h_risk": None,
            "news2_points": row["news2"],
        }
        for (id, kind, _), row in expected["landmark_features"].items()
        if kind == "current"
    }
    assert_same({(row["admission_id"],): row for row in rows}, scores)


@pytest.mark.parametrize("model", ["dynamic_48h", "news2"])
def test_published_scores_equal_the_reference(site, expected, model):
    found = site.rows(
        "select admission_id, kind, prediction_time, coalesce(linear_predictor, points) as score"
        " from reporting.scores where model = :model and kind != 'admission'"
        " and status in ('scored', 'rank_only')",
        model=model,
    )
    scores = {
        key: published_linear_predictor(row) if model == "dynamic_48h" else row["news2"]
        for key, row in expected["landmark_features"].items()
        if row["is_eligible"] or model == "news2"
    }
    assert_same(
        {tuple(row.values())[:3]: row for row in found},
        {key: {"score": score} for key, score in scores.items() if score is not None},
    )
