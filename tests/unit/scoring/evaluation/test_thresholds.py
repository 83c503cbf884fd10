from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.evaluation.inputs import UndefinedMeasureError
from scoring.evaluation.thresholds import net_benefit, threshold_table

PUBLISHED = np.loadtxt(Path(__file__).with_name("faisal_table_3.csv"), delimiter=",")


@pytest.mark.parametrize("published", PUBLISHED)
def test_reproduces_the_papers_table(published):
    cut, counts = published[0], published[1:5].astype(int)
    died, risk = np.repeat([1, 0, 1, 0], counts), np.repeat([cut, 0.5, 0.01, 0.01], counts)
    row = astuple(threshold_table(died, risk, [cut])[0])
    assert row[1:5] == tuple(counts)
    assert_allclose(np.round(100 * np.ravel(row[5:9]), 1), published[5:17])
    assert_allclose(np.ravel(row[9:11]), published[17:], atol=0.06)
    assert row[11] == pytest.approx(100 / published[11], rel=0.002)


def test_a_score_at_the_cut_off_can_be_left_unflagged():
    (row,) = threshold_table([1, 1, 0, 0], [5, 6, 5, 4], [5], inclusive=False)
    assert (row.true_positives, row.false_positives) == (1, 0)


def test_empty_cells():
    nobody, everybody = threshold_table([1, 1, 0, 0], [5, 6, 5, 4], [9, 0])
    assert_allclose(astuple(nobody.sensitivity), [0, 0, 1 - 0.025**0.5])
    assert_allclose(astuple(everybody.sensitivity), [1, 0.025**0.5, 1])
    assert np.isnan(nobody.positive_predictive_value.value)
    assert np.isnan(nobody.positive_likelihood_ratio.value)
    assert np.isnan(nobody.number_needed_to_evaluate)
    (no_deaths,) = threshold_table([0, 0], [1, 2], [2])
    assert np.isnan(no_deaths.sensitivity.value)
    assert no_deaths.specificity.value == 0.5
    with pytest.raises(UndefinedMeasureError, match="no rows"):
        threshold_table([], [], [1])


def test_net_benefit_by_hand():
    died, risk = [1, 1, 0, 0, 0], [0.6, 0.2, 0.3, 0.2, 0.05]
    curve = net_benefit(died, risk, [0.1, 0.2, 0.7])
    assert_allclose(curve.model, [2 / 5 - 2 / 5 / 9, 1 / 5 - 1 / 5 / 4, 0])
    assert_allclose(curve.flag_all, [0.4 - 0.6 / 9, 0.4 - 0.6 / 4, -1])
    with pytest.raises(ValueError, match="below 1"):
        net_benefit(died, risk, [1])
