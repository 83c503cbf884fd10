from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

from scoring.evaluation.explained import explained_variation, marginal_explained_variation
from scoring.evaluation.inputs import UndefinedMeasureError


def test_worked_example():
    found = explained_variation([0.05, 0.1, 0.2, 0.4, 0.75])
    assert_allclose(astuple(found), [0.309524, 0.645497, 0.465657], atol=1e-6)


def test_example_of_the_necsuff_package():
    counts = [36, 8156 - 36, 177, 4508 - 177]
    exposed, died = np.repeat([0, 0, 1, 1], counts), np.repeat([1, 0, 1, 0], counts)
    found = marginal_explained_variation(exposed[:, None], died)
    assert_allclose(astuple(found), [0.016837, 0.737568, 0.022828], atol=1e-6)


def test_one_risk_for_all_explains_nothing():
    assert astuple(explained_variation([0.25] * 4)) == (0, 0, 0)


@pytest.mark.parametrize("risks", [[], [0, 0]])
def test_needs_some_risk(risks):
    with pytest.raises(UndefinedMeasureError, match="mean risk"):
        explained_variation(risks)
