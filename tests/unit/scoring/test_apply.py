"""The numbers that scoring gives, and the shape of its frames."""

from math import exp, log

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from scoring.apply import columns_needed, score
from scoring.blup import TRAJECTORY_COLUMNS
from scoring.drivers import main_drivers
from scoring.registry import MODELS, RISK_MODELS
from scoring.release import bundled_releases
from tests.unit.scoring import invented_releases as invented
from tests.unit.scoring.patients import admission, frame, isaric, landmark, news2_set, trajectory

pytestmark = pytest.mark.filterwarnings("error")

LANDMARKS, ADMISSIONS = frame(*map(landmark, "ABC")), frame(*map(admission, "ABC"))
TRAJECTORIES = frame(*(row for example in "ABC" for row in trajectory(example)))
every_model = pytest.mark.parametrize(
    ("model", "features", "release"),
    [
        ("dynamic_48h", LANDMARKS, invented.dynamic_48h()),
        ("news2", LANDMARKS, None),
        ("news2", ADMISSIONS, None),
        ("isaric_4c", ADMISSIONS, None),
        ("carm_n", ADMISSIONS, invented.carm_n()),
        ("carm_nb", ADMISSIONS, invented.carm_nb()),
        ("day_4", ADMISSIONS, invented.day_4()),
    ],
)


def test_the_published_release_ranks_the_worked_examples():
    [release] = bundled_releases()
    scores = score("dynamic_48h", LANDMARKS, release).scores
    assert_allclose(scores.linear_predictor, [-3.922035, -0.273542, 2.885060], atol=5e-7)
    assert scores.risk.isna().all()
    assert set(scores.status) == {"rank_only"}
    assert scores.reason.str.contains("no baseline hazard").all()
    assert set(scores.release_id) == {release.release_id}


def test_a_baseline_gives_the_worked_risks_and_terms():
    result = score("dynamic_48h", LANDMARKS, invented.dynamic_48h())
    assert_allclose(result.scores.risk, [0.000396, 0.015098, 0.300992], atol=5e-7)
    # The typical patient is 50, with frailty 2, pulse 75, 16 breaths, S/F 457, 7 white cells and
    # an IL-6 of 2.
    typical = [-0.761, 0.1356, 0.2115, 1.632, -5.3012, 0.04557, 0.000332]
    expected = {
        "intercept": (1, sum(typical)),
        "age": (86, 0 - typical[0]),
        "frailty": (7, 0.4746 - typical[1]),
        "heart_rate_mean": (118, 0.33276 - typical[2]),
        "respiratory_rate_min": (28, 2.856 - typical[3]),
        "sf_ratio_min": (110, -1.276 - typical[4]),
        "wcc_latest": (np.nan, -0.0015 - typical[5]),
        "il6_latest": (900, 0.1494 - typical[6]),
        "acidosis": (0.11, 0.3498),
    }
    inputs = result.inputs[result.inputs.row == 2]
    assert list(inputs.term) == list(expected)
    assert_allclose(inputs[["value", "contribution"]], list(expected.values()))


def test_admission_models_agree_with_a_hand_calculation():
    bedside = (
        (0.045 * 77 + 0.15 + 1.2 + 0.12 * 9 - 0.005 * 77)
        + (0.9 * log(24) + 0.6 * log(104) - 0.8 * log(108) - 0.3 * log(62))
        + (-0.2 * 38.4 - 0.03 * 93 + 0.4 + 0.05 * 4 + 0.3)
    )
    bloods = (-0.08 * 35 + 2 / 142**0.5 - 0.002 * 120 + 0.01 * 136 + 0.2) + (
        0.4 * log(4.8) + 0.7 * log(11.3) + 0.3 * log(12.6)
    )
    for release, predictor in [
        (invented.carm_n(), 3.5 + bedside),
        (invented.carm_nb(), 2.6 + bedside + bloods),
    ]:
        result = score(release.model, frame(admission("B")), release)
        assert result.scores.risk[0] == pytest.approx(1 / (1 + exp(-predictor)))
        assert result.scores.kind[0] == "admission"
        lines = result.inputs.set_index("term")
        assert lines["value"]["heart_rate"] == 104
        assert lines["contribution"].sum() == pytest.approx(predictor)
        expected = {
            "heart_rate": 0.6 * log(104 / 75),
            "temperature": -0.2 * (38.4 - 36.8),
            "age": 0.045 * (77 - 50),
            "covid_19": 1.2 - 0.005 * 50,
            "age:covid_19": -0.005 * (77 - 50),
        }
        assert lines["contribution"][list(expected)].to_dict() == pytest.approx(expected)


def test_day_4_uses_the_blup_of_the_worked_example():
    release = invented.invented(
        "day_4",
        {"age": 0.08, "fever": -0.3, "crp_level": 0.01, "crp_slope": 0.03},
        {"intercept": -7, "mixed_models": {"crp": invented.CRP_MODEL}},
    )
    scores = score("day_4", frame(admission("B")), release, trajectories=TRAJECTORIES).scores
    predictor = -7 + 0.08 * 77 - 0.3 + 0.01 * 79.366432 + 0.03 * -16.256489
    assert scores.risk[0] == pytest.approx(1 / (1 + exp(-predictor)))
    assert scores.kind[0] == "day_4"


def test_an_extreme_value_gives_a_risk_of_one_without_overflow():
    features = frame(landmark(il6_latest=10_000_000))
    assert score("dynamic_48h", features, invented.dynamic_48h()).scores.risk[0] == 1


@pytest.mark.parametrize(
    ("points", "band"),
    [
        ((0, 0, 0, 0, 0, 0, 0), "low"),
        ((2, 0, 2, 0, 0, 0, 0), "low"),
        ((3, 0, 0, 0, 0, 0, 0), "low-medium"),
        ((0, 0, 0, 0, 1, 3, 0), "low-medium"),
        ((0, 3, 2, 0, 0, 0, 0), "medium"),
        ((2, 2, 2, 0, 0, 0, 0), "medium"),
        ((2, 2, 2, 0, 1, 0, 0), "high"),
    ],
)
def test_news2_bands(points, band):
    features = frame(landmark(**news2_set((16, 97, 0, 128, 72, "alert", 36.8), points)))
    row = score("news2", features, None).scores.iloc[0]
    assert (row.points, row.band) == (sum(points), band)


def test_4c_gives_groups_and_no_risk():
    totals = [0, 3, 4, 8, 9, 14, 15, 21]
    features = frame(*(admission(**isaric([1] * 8, [total] + [0] * 7)) for total in totals))
    scores = score("isaric_4c", features, None).scores
    assert list(scores.band) == list(np.repeat(["low", "intermediate", "high", "very high"], 2))
    assert list(scores.points) == totals
    assert scores.risk.isna().all()


@every_model
def test_contributions_add_up_and_have_labels(model, features, release):
    result = score(model, features, release, trajectories=TRAJECTORIES)
    total = result.scores.linear_predictor if release else result.scores.points
    assert set(result.scores.status) == {"scored"}
    assert_allclose(result.inputs.groupby("row").contribution.sum(), total)
    assert not result.inputs.duplicated(["row", "term"]).any()
    assert all(MODELS[model].inputs[term].label for term in result.inputs.term)


@every_model
def test_the_columns_needed_are_enough_under_any_index(model, features, release):
    mart = "landmark_features" if features is LANDMARKS else "admission_features"
    narrow = features[columns_needed(model, release, mart)].set_axis([7, 7, 2])
    trajectories = TRAJECTORIES[list(TRAJECTORY_COLUMNS)]
    assert len(narrow.columns) < len(features.columns)
    assert_frame_equal(
        score(model, narrow, release, trajectories=trajectories).scores,
        score(model, features, release, trajectories=TRAJECTORIES).scores,
    )


@every_model
def test_an_empty_frame_gives_empty_frames_of_the_same_types(model, features, release):
    full = score(model, features, release, trajectories=TRAJECTORIES)
    empty = score(model, features[:0].astype(object), release, trajectories=TRAJECTORIES[:0])
    assert_frame_equal(empty.scores, full.scores[:0])
    assert_frame_equal(empty.inputs, full.inputs[:0])
    assert main_drivers(model, empty, release).empty


@every_model
@pytest.mark.parametrize("dtype", ["object", "float64", "str", "Int32", "datetime64[us]"])
def test_null_columns_may_have_any_dtype(model, features, release, dtype):
    nulls = pd.Series([None] * len(features), dtype=dtype)
    keys = {"admission_id", "patient_id", "kind"}
    features = features.assign(**dict.fromkeys(set(features.columns) - keys, nulls))
    result = score(model, features, release, trajectories=TRAJECTORIES)
    assert set(result.scores.status) == {"missing_inputs"}
    assert result.scores.reason.notna().all()
    assert result.inputs.empty


@every_model
def test_results_are_bit_identical_in_any_batch(model, features, release):
    random = np.random.default_rng(5)
    features = features.iloc[random.integers(3, size=203)].copy()
    for column in features.filter(regex="^(age|first_.*|set_.*_(bp|rate)|.*_(min|mean|latest))$"):
        features[column] = features[column] * random.uniform(0.8, 1.2, len(features))
    whole = score(model, features, release, trajectories=TRAJECTORIES)
    for start, stop in [(0, 1), (1, 4), (4, 21), (21, 202), (202, 203)]:
        part = score(model, features[start:stop], release, trajectories=TRAJECTORIES[::-1])
        scores = whole.scores[start:stop].reset_index(drop=True)
        inputs = whole.inputs[whole.inputs.row.between(start, stop - 1)].reset_index(drop=True)
        assert_frame_equal(part.scores, scores, check_exact=True)
        assert_frame_equal(part.inputs, inputs.assign(row=inputs.row - start), check_exact=True)


def test_a_release_may_use_every_dynamic_candidate():
    terms = {term.name: 0.001 for term in RISK_MODELS["dynamic_48h"].candidates}
    release = invented.invented("dynamic_48h", terms, {"horizon_hours": 48})
    row = dict.fromkeys(columns_needed("dynamic_48h", release, "landmark_features"), 1)
    row |= {"prediction_time": None, "ineligible_reason": None, "fio2_unknown": 0}
    scores = score("dynamic_48h", frame(row | {"ethnicity": "white"}), release).scores
    # Of the 103 value terms, ethnicity's three and BMI's excess are 0 and its shortfall is 17.5.
    assert scores.linear_predictor[0] == pytest.approx(0.001 * (103 - 5 + 17.5))


@pytest.mark.parametrize(
    ("model", "features", "release", "message"),
    [
        ("news", LANDMARKS, None, "unknown model"),
        ("carm_nb", ADMISSIONS, invented.carm_n(), "a carm_n release cannot score carm_nb"),
        ("carm_n", LANDMARKS, None, "reads admission_features, not landmark_features"),
        ("day_4", ADMISSIONS, invented.day_4(), "needs trajectories"),
        ("news2", LANDMARKS.drop(columns="set_spo2"), None, "the features lack: set_spo2"),
    ],
)
def test_a_wrong_call_is_refused(model, features, release, message):
    with pytest.raises(ValueError, match=message):
        score(model, features, release)
