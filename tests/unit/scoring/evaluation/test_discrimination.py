from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.metrics import average_precision_score

from scoring.evaluation.discrimination import auroc, compare_auroc, discrimination_curve
from scoring.evaluation.inputs import UndefinedMeasureError
from scoring.evaluation.summary import ranking_measures
from tests.reference_r.programs import stored_answers, stored_table

FRAME, PROC = stored_table("performance")[1], stored_answers("performance")


@pytest.mark.parametrize("score", ["risk", "points"])
def test_delong_interval_agrees_with_proc(score):
    assert_allclose(astuple(auroc(FRAME["died"], FRAME[score])), PROC[score], rtol=1e-8)


def test_paired_comparison_agrees_with_proc():
    result = compare_auroc(FRAME["died"], FRAME["risk"], FRAME["points"])
    assert_allclose(astuple(result["auroc_gain"])[1:], PROC["difference"], rtol=1e-7)
    gap, _, high = astuple(result["auroc_gain"])
    z = abs(gap) / (high - gap) * norm.isf(0.025)
    assert_allclose(2 * norm.sf(z), PROC["p_value"], rtol=1e-7)
    assert_allclose(astuple(result["comparator_auroc"]), PROC["points"], rtol=1e-8)


def test_a_score_does_not_differ_from_its_own_logarithm():
    result = compare_auroc(FRAME["died"], FRAME["risk"], np.log(FRAME["risk"]))
    assert astuple(result["auroc_gain"]) == (0, 0, 0)


def test_repeating_a_patients_rows_adds_no_precision():
    rows = FRAME.loc[FRAME.index.repeat(5)]
    result = compare_auroc(rows["died"], rows["risk"], rows["points"], rows.index)
    assert_allclose(astuple(result["auroc"]), PROC["risk"], atol=3e-4)
    assert_allclose(astuple(result["auroc_gain"])[1:], PROC["difference"], atol=3e-4)
    assert auroc(rows["died"], rows["risk"], rows.index) == result["auroc"]


def test_curve_by_hand():
    curve = discrimination_curve([1, 0, 1, 0, 0, 1, 1, 0], [9, 8, 7, 7, 5, 4, 3, 1])
    at = [24, 25, 49, 74, 99]
    assert_allclose(curve.sensitivity[at], [0.25, 0.26, 0.5, 0.75, 1])
    assert_allclose(curve.precision[at], [1, 2 / 4, 2 / 4, 3 / 6, 4 / 7])
    assert_allclose(curve.number_needed_to_evaluate[at], [1, 2, 2, 2, 7 / 4])
    assert_allclose(curve.specificity[at], [1, 0.5, 0.5, 0.25, 0.25])


@pytest.mark.parametrize("score", ["risk", "points"])
def test_area_agrees_with_scikit_learn(score):
    area = ranking_measures(FRAME["died"], FRAME[score])["average_precision"].value
    assert area == pytest.approx(average_precision_score(FRAME["died"], FRAME[score]))


def test_small_samples():
    assert_allclose(astuple(auroc([0, 1, 0], [1, 2, 3])), [0.5, np.nan, np.nan])
    assert_allclose(astuple(auroc([0, 1, 0, 1], [1, 2, 3, 4], [7] * 4)), [0.75, np.nan, np.nan])
    assert auroc([0, 1, 0, 1], [1, 2, 3, 4]).high == 1


@pytest.mark.parametrize("measure", [auroc, discrimination_curve])
def test_refuses_what_it_cannot_rank(measure):
    with pytest.raises(UndefinedMeasureError, match="there are 0 and 2"):
        measure([0, 0], [1, 2])
    with pytest.raises(UndefinedMeasureError, match="no rows"):
        measure([], [])
    with pytest.raises(ValueError, match="1 missing or infinite scores"):
        measure([0, 1], [1, np.nan])
