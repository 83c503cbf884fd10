import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from scoring.evaluation.intervals import Estimate
from scoring.evaluation.sample_size import max_r_squared
from scoring.fitting import gate, limits
from scoring.fitting.assessment import ACTIVE, NEWS2_AND_AGE, Assessment, Coverage, Performance
from scoring.release import Release
from tests.unit.scoring import invented_releases

CARM, DYNAMIC = invented_releases.carm_n(), invented_releases.dynamic_48h()
SOUND = gate.enough_deaths(100)


def estimates(figures):
    return {name: Estimate(*each) for name, each in figures.items() if each}


def missed(
    release=CARM,
    deaths=100,
    development=SOUND,
    scored=(1, 1),
    subgroup=(1, 0.5, 2),
    over_news2=(0.05, 0.02, 0.08),
    over_active=None,
    as_of=None,
    **changes,
):
    measures = {
        "auroc": (0.85, 0.8, 0.9),
        "observed_over_expected": (1, 0.9, 1.1),
        "calibration_slope": (1, 0.9, 1.1),
    }
    comparators = {NEWS2_AND_AGE: Performance(1000, deaths, estimates({"auroc_gain": over_news2}))}
    if over_active:
        comparators[ACTIVE] = Performance(
            1000, over_active[0], estimates({"auroc_gain": over_active[1]})
        )
    group = Performance(200, 20, estimates({"observed_over_expected": subgroup}))
    assessment = Assessment(
        Performance(1000, deaths, estimates(measures | changes)),
        {"Age": {"under 65": group}},
        comparators,
        must_match_active=bool(over_active),
        coverage=Coverage(*scored),
        as_of=as_of
        and Assessment(Performance(900, as_of[0], estimates(measures | as_of[1])), {}, comparators),
    )
    return [
        check.name for check in gate.judge(release, assessment, development) if not check.passed
    ]


TOO_LOW = {"observed_over_expected": (1.6, 1.2, 2.1)}
AGAINST_NEWS2, AGAINST_ACTIVE = "AUROC against NEWS2 and age", "AUROC against the release in use"


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({"deaths": 30}, []),
        ({"deaths": 29}, ["Test sample"]),
        ({"development": None}, []),
        ({"development": None, "deaths": 99}, ["Test sample"]),
        ({"development": gate.enough_deaths(99)}, ["Development sample"]),
        ({"auroc": (0.7, 0.66, 0.74)}, []),
        ({"auroc": (0.69, 0.66, 0.72)}, ["Discrimination"]),
        ({"auroc": (0.74, 0.64, 0.84)}, ["Discrimination"]),
        ({"release": DYNAMIC, "auroc": (0.74, 0.72, 0.76)}, ["Discrimination"]),
        ({"observed_over_expected": (1.4, 1.3, 1.5)}, []),
        ({"observed_over_expected": (1.41, 1.3, 1.5)}, ["Observed over expected deaths"]),
        ({"calibration_slope": (0.6, 0.2, 1.01)}, ["Calibration slope"]),
        ({"calibration_slope": (0.9, 0.49, 1.31)}, ["Calibration slope"]),
        ({"calibration_slope": None}, ["Calibration slope"]),
        ({"scored": (0.85, 0.85)}, []),
        ({"scored": (0.84, 0.9)}, ["Patients scored"]),
        ({"scored": (0.95, 0.74)}, ["Deaths scored"]),
        ({"subgroup": (1.66, 0.95, 2.9)}, []),
        ({"subgroup": (1.66, 1.05, 2.6)}, ["Risks too low in a subgroup"]),
        ({"subgroup": (0.4, 0.2, 0.8)}, []),
        ({"over_news2": (-0.1, -0.2, 0)}, []),
        ({"release": DYNAMIC, "over_news2": (0.001, -0.019, 0.021)}, []),
        ({"release": DYNAMIC, "over_news2": (-0.01, -0.015, -0.005)}, [AGAINST_NEWS2]),
        ({"release": DYNAMIC, "over_news2": (0.02, -0.05, 0.09)}, [AGAINST_NEWS2]),
        ({"release": DYNAMIC, "over_news2": None}, [AGAINST_NEWS2]),
        ({"over_active": (100, (-0.005, -0.025, 0.015))}, []),
        ({"over_active": (100, (0, -0.08, 0.08))}, [AGAINST_ACTIVE]),
        ({"over_active": (5, None)}, [AGAINST_ACTIVE]),
        ({"as_of": (29, TOO_LOW)}, []),
        ({"as_of": (30, TOO_LOW)}, ["Observed over expected deaths, at as-of times"]),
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
    assert share == pytest.approx(limits.EXPECTED_SHARE_OF_R_SQUARED, abs=0.03)


def test_the_york_development_samples_would_be_large_enough():
    assert gate.enough_admissions(3151, gate.riley(28, 0.082)).passed
    assert not gate.enough_admissions(1000, gate.riley(18, 0.082)).passed
