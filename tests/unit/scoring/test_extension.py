"""A new kind of release, a new fitting method and a new model need no edit to the shared code."""

import json
import sys
from dataclasses import replace
from types import SimpleNamespace
from typing import ClassVar, Literal

import numpy as np
import pytest
from scipy.special import expit, logit

from scoring.apply import score
from scoring.documents import Number
from scoring.drivers import main_drivers
from scoring.faults import Fault
from scoring.fitting import study
from scoring.fitting.options import FitOptions, RecalibrationOptions
from scoring.fitting.procedure import FittedModel, Procedure
from scoring.parameters import KINDS, Parameters
from scoring.registry import MODELS, RISK_MODELS
from scoring.release import Release, ReleaseError
from scoring.report.page import render
from scoring.specification import AtLandmarks, Band, Variant
from scoring.terms import INTERCEPT, variables_of
from tests.unit.scoring import invented_releases as invented
from tests.unit.scoring.fitting.histories import dynamic_history, quiet
from tests.unit.scoring.patients import frame, landmark

RATE, UREA = "respiratory_rate_min", "urea_latest"


@pytest.fixture(autouse=True)
def stay_model(monkeypatch):
    """Add the model `stay`, of death in this stay at each landmark, with stumps for releases."""

    class Stumps(Parameters):
        name: ClassVar = "stumps"
        formula = "The log odds step up at one threshold for each input."

        kind: Literal["stumps"]
        base: Number = 0
        # By term: the threshold, and the step at or above it.
        steps: dict[str, tuple[Number, Number]]

        @classmethod
        def placeholder(cls, terms, horizon_hours):
            return {"kind": "stumps", "steps": {term.name: (0, 0) for term in terms}}

        def term_names(self):
            return list(self.steps)

        def optional_variables(self, terms):
            return {each for each in variables_of(terms) if each.name != RATE}

        def contributions(self, terms, values):
            parts = {name: step * (values[name] >= at) for name, (at, step) in self.steps.items()}
            return {INTERCEPT: np.full(len(values[RATE]), self.base), **parts}

    def procedure(candidates, options, is_too_small, say):
        died, is_fast = candidates.cohort.died, candidates.cohort.column(RATE) >= 20

        def develop(rows):
            low, high = (died[rows][is_fast[rows] == side].mean() for side in (False, True))
            steps = {RATE: (20, logit(high) - logit(low))}
            stumps = Stumps(kind="stumps", base=logit(low), steps=steps)
            return FittedModel({}, stumps, np.where(is_fast, high, low))

        return Procedure("one stump", develop, develop)

    dynamic = RISK_MODELS["dynamic_48h"]
    model = replace(
        dynamic,
        name="stay",
        rows=(AtLandmarks(horizon_hours=None, window_hours=49),),
        parameters="stumps",
        fitting=replace(
            dynamic.fitting, variants={"full": Variant("stumps", (RATE, UREA))}, options=()
        ),
        paper=None,
    )
    for registry in (MODELS, RISK_MODELS):
        monkeypatch.setitem(registry, "stay", model)
    method = SimpleNamespace(procedure=procedure)
    monkeypatch.setitem(sys.modules, "scoring.fitting.methods.stumps", method)
    yield
    del KINDS["stumps"]


def stumps():
    steps = {RATE: (22, 1.5), UREA: (10, 0.5)}
    return invented.invented("stay", {}, {"kind": "stumps", "base": -3, "steps": steps})


def test_a_release_of_another_kind_is_stored_and_read_back():
    copy = Release.from_json(stumps().to_json())
    assert (copy, copy.release_id) == (stumps(), stumps().release_id)
    edited = Release.from_json(stumps().to_json().replace("1.5", "1.6"))
    assert edited.release_id != copy.release_id


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"model": "dynamic_48h"}, "for another outcome than death within 48 hours"),
        ({"terms": {RATE: 1}}, "has no coefficients"),
        ({"parameters": {"kind": "stumps", "steps": {"uraa_latest": (1, 1)}}}, "'urea_latest'?"),
        ({"parameters": {"kind": "stumps", "steps": {}}}, "at least one term"),
    ],
)
def test_it_is_validated(change, expected):
    with pytest.raises(ReleaseError) as caught:
        Release.from_json(json.dumps(json.loads(stumps().to_json()) | change))
    assert expected in str(caught.value)


def test_it_is_scored_explained_and_withheld():
    cases = [(30, 12), (22, None), (21, 4), (None, 12)]
    features = frame(*(landmark(**{RATE: rate, UREA: urea}) for rate, urea in cases))
    result = score("stay", features, stumps(), absent={"urea": Fault("no urea")})
    assert list(result.scores["status"]) == ["scored"] * 3 + ["missing_inputs"]
    assert list(result.scores["risk"][:3]) == pytest.approx(expit([-1, -1.5, -3]))
    assert result.scores["assumptions"][1] == "not recorded: urea"
    assert list(result.inputs.groupby("row")["contribution"].sum()) == [-1, -1.5, -3]
    drivers = main_drivers("stay", result, stumps())
    assert drivers[0] == "lowest respiratory rate 30 /min; urea 12 mmol/L"
    assert drivers[2:].isna().all()

    result = score("stay", features, stumps(), absent={"respiratory_rate": Fault("no rates")})
    assert set(result.scores["status"]) == {"withheld"}


def test_it_is_fitted_to_death_in_the_stay_and_reported():
    history = dynamic_history(1500)
    findings = study.fit(history, "stay", FitOptions(quick=True), quiet)
    assert findings.release.parameters.steps[RATE][1] > 0.3
    deaths = (history.admissions["outcome"] == "died").sum()
    assert findings.development.deaths + findings.test.deaths == deaths
    assert findings.test.flow.rows > findings.test.flow.admissions
    page = render(findings, as_of="then", made_at="now")
    assert "step up at one threshold" in page
    assert "NEWS2 at the landmark" in page

    refused = study.recalibrate(history, findings.release, [], RecalibrationOptions(), quiet)
    assert refused.failure.startswith("This kind of release cannot")


def test_a_points_score_has_its_own_bands_and_no_total_without_every_item(monkeypatch):
    items = MODELS["news2"].items[:2]
    model = replace(
        MODELS["news2"],
        name="breathing",
        rows=(AtLandmarks(window_hours=13),),
        items=items,
        total_column=None,
        bands=(Band("calm", 0), Band("laboured", 2)),
    )
    monkeypatch.setitem(MODELS, "breathing", model)
    columns = [item.points_column for item in items]
    rows = [dict(zip(columns, points, strict=True)) for points in [(1, 0), (1, 1), (0, None)]]
    scores = score("breathing", frame(*(landmark(**row) for row in rows)), None).scores
    assert scores[["points", "band"]][:2].to_numpy().tolist() == [[1, "calm"], [2, "laboured"]]
    assert list(scores.loc[2, ["status", "reason"]]) == ["missing_inputs", "SpO2 not recorded"]
    with pytest.raises(ValueError, match="must rise from a lowest total of 0"):
        replace(model, bands=(Band("laboured", 2),))
