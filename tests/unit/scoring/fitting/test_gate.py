import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from scoring.evaluation.intervals import Estimate
from scoring.evaluation.sample_size import max_r_squared
from scoring.fitting import gate
from scoring.fitting.assessment import Assessment, Performance
from scoring.release import Release
from tests.unit.scoring import invented_releases

CARM, DYNAMIC = invented_releases.carm_n(), invented_releases.dynamic_48h()
SOUND = gate.enough_deaths(100)


def missed(release=CARM, deaths=100, development=SOUND, **changes):
    measures = {
        "auroc": (0.85, 0.8, 0.9),
        "observed_over_expected": (1, 0.9, 1.1),
        "calibration_slope": (1, 0.9, 1.1),
    } | changes
    estimates = {name: Estimate(*figures) for name, figures in measures.items() if figures}
    checks = gate.judge(
        release, Assessment(Performance(1000, deaths, estimates), {}, {}), development
    )
    return [check.name for check in checks if not check.passed]


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({"deaths": 30}, []),
        ({"deaths": 29}, ["Test sample"]),
        ({"development": None}, []),
        ({"development": None, "deaths": 99}, ["Test sample"]),
        ({"development": gate.enough_deaths(99)}, ["Development sample"]),
        ({"auroc": (0.7, 0.6, 0.8)}, []),
        ({"auroc": (0.69, 0.6, 0.8)}, ["Discrimination"]),
        ({"release": DYNAMIC, "auroc": (0.74, 0.6, 0.8)}, ["Discrimination"]),
        ({"observed_over_expected": (1.4, 1.3, 1.5)}, []),
        ({"observed_over_expected": (1.41, 1.3, 1.5)}, ["Observed over expected deaths"]),
        ({"calibration_slope": (0.6, 0.2, 1.01)}, []),
        ({"calibration_slope": (0.6, 0.3, 0.9)}, ["Calibration slope"]),
        ({"calibration_slope": (0.45, -0.2, 1.1)}, ["Calibration slope"]),
        ({"calibration_slope": None}, ["Calibration slope"]),
    ],
)
def test_the_documented_limits(case, expected):
    assert missed(**case) == expected


def test_another_horizon_is_not_passed_off_as_48_hours():
    document = DYNAMIC.model_dump()
    document["parameters"]["horizon_hours"] = 72
    assert missed(Release.model_validate(document)) == ["Horizon"]


def test_the_r_squared_assumed_is_that_of_an_auroc_near_the_papers():
    random = np.random.default_rng(0)
    risk = expit(-3 + 1.6 * random.normal(size=100_000))
    died = random.random(len(risk)) < risk
    r_squared = 1 - np.exp(
        2 * (log_loss(died, risk) - log_loss(died, np.full(len(risk), died.mean())))
    )
    assert roc_auc_score(died, risk) == pytest.approx(0.85, abs=0.015)
    share = r_squared / max_r_squared(died.mean())
    assert share == pytest.approx(gate.EXPECTED_SHARE_OF_R_SQUARED, abs=0.03)


def test_the_york_development_samples_would_be_large_enough():
    assert gate.enough_admissions(3151, gate.riley(28, 0.082)).passed
    assert not gate.enough_admissions(1000, gate.riley(18, 0.082)).passed
