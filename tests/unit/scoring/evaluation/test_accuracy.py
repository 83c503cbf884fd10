from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.evaluation import accuracy
from scoring.evaluation.inputs import UndefinedMeasureError
from tests.reference_r.programs import stored_answers, stored_table

FRAME = stored_table("performance")[1]
DIED, RISK = [1, 0, 0, 0], [0.6, 0.1, 0.2, 0.3]


def test_by_hand():
    assert accuracy.brier(DIED, RISK) == pytest.approx(0.30 / 4)
    assert accuracy.scaled_brier(DIED, RISK) == pytest.approx(1 - 0.075 / 0.1875)
    assert accuracy.scaled_brier(DIED, [0.5] * 4) == pytest.approx(-1 / 3)
    assert accuracy.mean_risks(DIED, RISK) == pytest.approx((0.6, 0.2))
    assert accuracy.risk_difference(DIED, RISK) == pytest.approx(0.4)


@pytest.mark.parametrize(
    "measure", [accuracy.brier, accuracy.scaled_brier, accuracy.risk_difference]
)
def test_weights_stand_for_copies(measure):
    copied = measure([1, 1, 0, 0], [0.6, 0.6, 0.1, 0.3])
    assert measure(DIED, RISK, [2, 1, 0, 1]) == pytest.approx(copied)


def test_resampled_intervals_are_close_to_the_formulas():
    found = accuracy.resampled_measures(FRAME["died"], FRAME["risk"], seed=1, samples=1000)
    assert_allclose(astuple(found["auroc"]), stored_answers("performance")["risk"], atol=0.006)
    loss = (FRAME["died"] - FRAME["risk"]) ** 2
    normal = loss.mean() + np.array([0, -1.96, 1.96]) * loss.sem()
    assert_allclose(astuple(found["brier"]), normal, atol=0.003)


def test_resampling_keeps_a_patients_rows_together():
    rows = FRAME.loc[FRAME.index.repeat(5)]
    clustered = accuracy.resampled_measures(rows["died"], rows["risk"], rows.index, seed=1)
    for name, single in accuracy.resampled_measures(FRAME["died"], FRAME["risk"], seed=1).items():
        assert_allclose(astuple(clustered[name]), astuple(single))


def test_degenerate_input():
    assert accuracy.brier([0, 0], [0.1, 0.3]) == pytest.approx(0.05)
    assert np.isnan(accuracy.resampled_measures(DIED, RISK, [1] * 4, seed=1)["brier"].low)
    assert accuracy.resampled_measures(DIED, RISK, seed=1)["auroc"].low == 1
    with pytest.raises(UndefinedMeasureError, match="deaths and survivors"):
        accuracy.scaled_brier([0, 0], [0.1, 0.3])
    with pytest.raises(ValueError, match="between 0 and 1"):
        accuracy.brier([0, 1], [3, 7])
