from dataclasses import astuple

import pytest

from scoring.evaluation.sample_size import max_r_squared, riley_sample_size


def test_reproduces_the_day_4_paper():
    size = riley_sample_size(12, 0.15, 0.2)
    assert astuple(size)[:4] == (478, 371, 196, 393)
    assert size.minimum == 478
    assert max_r_squared(0.15) == pytest.approx(0.570622, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((12, 0.15, 0.58), "at most 0.571"),
        ((12, 0.15, 0), "above 0"),
        ((12, 0, 0.2), "mortality between 0 and 1"),
        ((0, 0.15, 0.2), "needs a parameter"),
    ],
)
def test_refuses_impossible_figures(arguments, message):
    with pytest.raises(ValueError, match=message):
        riley_sample_size(*arguments)
