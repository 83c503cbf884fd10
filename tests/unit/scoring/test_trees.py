"""Releases of trees: their risks, their contributions and their validation."""

import json
from datetime import timedelta
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from scoring.apply import score
from scoring.drivers import main_drivers
from scoring.faults import Fault
from scoring.release import Release, ReleaseError
from tests.unit.scoring.invented_releases import invented, split, trees
from tests.unit.scoring.patients import NOON, frame, landmark


def of_one_tree(tree, **typical):
    parameters = {"kind": "trees", "intercept": -3, "slope": 1, "typical": typical, "trees": [tree]}
    return invented("dynamic_stay", {}, parameters)


def test_a_worked_example():
    """B is 77, breathes 22 times a minute and has 11.4 white cells. C has no white cell count."""
    result = score("dynamic_stay", frame(*map(landmark, "ABC")), trees())
    assert list(result.scores["risk"]) == pytest.approx(expit([-4.2, -0.6, -0.6]))
    lines = result.inputs[result.inputs["row"] == 1].set_index("term")["contribution"]
    # Age adds 0.2 alone and 0.9 with fast breathing, which adds 0.5 alone and 1.2 with age.
    expected = {"intercept": -4.2, "age": 1.1, "respiratory_rate_min": 1.7, "wcc_latest": 0.8}
    assert lines.to_dict() == pytest.approx(expected)
    assert list(result.scores["assumptions"].fillna("")) == [
        "",
        "",
        "not recorded: white cell count",
    ]
    drivers = main_drivers("dynamic_stay", result, trees())
    assert drivers[2] == "lowest respiratory rate 28 /min; age 86 years"


def test_a_line_goes_on_rising_beyond_the_trees():
    document = trees().model_dump()
    document["parameters"]["lines"] = {"age": 0.01}
    rows = frame(landmark(age=80), landmark(age=100), landmark(age=None))
    plain, lined = (score("dynamic_stay", rows, each) for each in (trees(), Release(**document)))
    gain = lined.scores["linear_predictor"] - plain.scores["linear_predictor"]
    assert list(gain) == pytest.approx([0.4, 0.8, 0])
    totals = lined.inputs.groupby("row")["contribution"].sum()
    assert list(totals) == pytest.approx(list(lined.scores["linear_predictor"]))


def test_contributions_are_the_mean_over_every_order_of_the_inputs():
    random = np.random.default_rng(0)
    names = ["age", "frailty", "wcc_latest", "crp_latest"]

    def grow(splits):
        if not splits:
            return random.normal()
        below = random.integers(splits)
        name, side = str(random.choice(names)), str(random.choice(["below", "above"]))
        return split(name, random.normal(), grow(below), grow(splits - 1 - below), side)

    def leaf(tree, patient):
        while isinstance(tree, dict):
            value = patient[tree["input"]]
            side = "above" if value > tree["threshold"] else "below"
            tree = tree[tree["if_missing"] if np.isnan(value) else side]
        return tree

    for splits in [0, 1, 2, *[7] * 10]:
        tree, typical = grow(splits), dict(zip(names, random.normal(size=4), strict=True))
        values = {n: np.where(random.random(5) < 0.2, np.nan, random.normal(size=5)) for n in names}
        release = of_one_tree(tree, **typical)
        found = release.parameters.contributions(release.terms_used, values)
        for row in range(5):
            expected = dict.fromkeys(names, 0) | {"intercept": leaf(tree, typical) - 3}
            for order in permutations(names):
                patient = dict(typical)
                for name in order:
                    before, patient[name] = leaf(tree, patient), values[name][row]
                    expected[name] += (leaf(tree, patient) - before) / 24
            assert {name: part[row] for name, part in found.items()} == pytest.approx(expected)


def test_a_patient_with_nothing_recent_gets_no_risk():
    rows = frame(
        landmark(vital_sign_count=None), landmark(vital_sign_count=None, observation_count=None)
    )
    assert list(score("dynamic_stay", rows, trees()).scores["status"]) == [
        "scored",
        "missing_inputs",
    ]
    scores = score("dynamic_48h", rows, trees("dynamic_48h")).scores
    assert set(scores["reason"]) == {"no vital signs in the last 24 hours"}


def test_an_absent_feed_withholds_only_where_it_would_pass_for_a_value():
    absent = {"wcc": Fault("no white cells"), "oxygen": Fault("no oxygen feed")}
    rows = frame(landmark(wcc_latest=None))
    assert score("dynamic_stay", rows, trees(), absent=absent).scores["status"][0] == "scored"
    on_air = of_one_tree(split("sf_ratio_min", 300, 1, 0), sf_ratio_min=450)
    assert (
        score("dynamic_stay", rows, on_air, absent=absent).scores["reason"][0] == "no oxygen feed"
    )


@pytest.mark.parametrize(
    ("name", "loses_values", "status"),
    [
        ("lactate_stay_max", False, "withheld"),
        ("lactate_stay_max", True, "scored"),
        ("lactate_latest", False, "scored"),
    ],
)
def test_a_wrong_value_stays_in_the_worst_of_the_stay(name, loses_values, status):
    period = {"since": NOON - timedelta(days=6), "until": NOON - timedelta(days=5)}
    exposure = {"admission_id": "B", "feed": "lactate", "loses_values": loses_values, "reason": "x"}
    release, rows = of_one_tree(split(name, 2, 0, 1), **{name: 1}), frame(landmark(**{name: 9.0}))
    result = score("dynamic_stay", rows, release, exposures=pd.DataFrame([exposure | period]))
    assert result.scores["status"][0] == status


def chain(splits):
    return split("age", splits, 0, chain(splits - 1)) if splits else 1


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"trees": [chain(8)]}, "more than 7 splits"),
        ({"trees": [chain(400)]}, "Not a usable release"),
        ({"trees": [split("crp_latest", 1, 0, 1)]}, "no typical value of 'crp_latest'"),
        ({"trees": [split("age", 1, 0, 1, "left")]}, "if_missing"),
        ({"trees": [split("age", 1, 0, "1")]}, "above"),
        ({"trees": [split("age", float("nan"), 0, 1)]}, "NaN"),
        ({"trees": [], "typical": {"agee": 1}}, "did you mean 'age'"),
        ({"trees": [], "typical": {"age_not_recorded": 1}}, "an input's own value"),
        ({"lines": {"crp_latest": 1}}, "no typical value of 'crp_latest'"),
        ({"slope": -1}, "slope"),
        ({"horizon_hours": 48}, "another outcome"),
    ],
)
def test_a_faulty_document_is_refused(change, expected):
    document = json.loads(trees().to_json())
    document["parameters"] |= change
    with pytest.raises(ReleaseError, match=expected):
        Release.from_json(json.dumps(document))


def test_a_document_is_read_back_with_the_same_id():
    assert Release.from_json(trees().to_json()).release_id == trees().release_id
