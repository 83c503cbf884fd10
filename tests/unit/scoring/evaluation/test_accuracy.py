from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.evaluation import accuracy
from scoring.evaluation.inputs import UndefinedMeasureError
from tests.reference_r.programs import stored_table

FRAME = stored_table("performance")[1]
DIED, RISK = [1, 0, 0, 0], [0.6, 0.1, 0.2, 0.3]


def test_by_hand():
    assert accuracy.accuracy_measures(DIED, RISK) == pytest.approx(
        {
            "brier": 0.30 / 4,
            "scaled_brier": 1 - 0.075 / 0.1875,
            "mean_risk_died": 0.6,
            "mean_risk_survived": 0.2,
            "risk_difference": 0.4,
        }
    )
    assert accuracy.accuracy_measures(DIED, [0.5] * 4)["scaled_brier"] == pytest.approx(-1 / 3)


def test_weights_stand_for_copies():
    copied = accuracy.accuracy_measures([1, 1, 0, 0], [0.6, 0.6, 0.1, 0.3])
    assert accuracy.accuracy_measures(DIED, RISK, [2, 1, 0, 1]) == pytest.approx(copied)


def test_resampled_intervals_are_close_to_the_formula():
    found = accuracy.resampled_measures(FRAME["died"], FRAME["risk"], None, seed=1, samples=1000)
    loss = (FRAME["died"] - FRAME["risk"]) ** 2
    normal = loss.mean() + np.array([0, -1.96, 1.96]) * loss.sem()
    assert_allclose(astuple(found["brier"]), normal, atol=0.003)


def test_resampling_keeps_a_patients_rows_together():
    rows = FRAME.loc[FRAME.index.repeat(5)]
    clustered = accuracy.resampled_measures(rows["died"], rows["risk"], rows.index, seed=1)
    for name, single in accuracy.resampled_measures(
        FRAME["died"], FRAME["risk"], None, seed=1
    ).items():
        assert_allclose(astuple(clustered[name]), astuple(single))


def test_degenerate_input():
    assert accuracy.accuracy_measures([0, 0], [0.1, 0.3]) == {"brier": pytest.approx(0.05)}
    assert np.isnan(accuracy.resampled_measures(DIED, RISK, [1] * 4, seed=1)["brier"].low)
    assert accuracy.resampled_measures(DIED, RISK, None, seed=1)["average_precision"].low == 1
    with pytest.raises(UndefinedMeasureError, match="deaths and survivors"):
        accuracy.resampled_measures([0, 0], [0.1, 0.3], None, seed=1)
    with pytest.raises(ValueError, match="between 0 and 1"):
        accuracy.accuracy_measures([0, 1], [3, 7])
