"""The papers' models, fitted to patients who lack some of the inputs."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from scoring.apply import score
from scoring.faults import Fault
from scoring.fitting import study
from scoring.fitting.candidates import find_candidates
from scoring.fitting.eligibility import eligible
from scoring.fitting.options import FitOptions
from scoring.report import people, verdict
from tests.unit.scoring.fitting import histories
from tests.unit.scoring.fitting.histories import edited, quiet

QUICK = FitOptions(quick=True)


def some(count, share, seed=0):
    return np.random.default_rng(seed).random(count) < share


def patchy_admissions():
    history = histories.admission_history(4000)
    history = edited(history, some(4000, 0.6), news2=np.nan, index_is_partial=1)
    history = edited(
        history, some(4000, 0.4), index_respiratory_rate=np.nan, index_heart_rate=np.nan
    )
    history = edited(history, some(4000, 0.3, 1), first_albumin=np.nan)
    return edited(history, some(4000, 0.03, 2), first_urea=np.arange(some(4000, 0.03, 2).sum()) + 1)


def patchy_landmarks():
    history = histories.dynamic_history(2000)
    rows = history.landmarks
    ratios = rows["sf_ratio_min"].mask(some(len(rows), 0.5))
    return replace(history, landmarks=rows.assign(sf_ratio_min=ratios))


def patchy_trajectories():
    history = histories.day_4_history(1500)
    rows, untested = history.trajectories, history.admissions["admission_id"][some(1500, 0.4)]
    lost = (rows["concept"] == "ldh") & rows["admission_id"].isin(untested) & (rows["day"] > 0)
    return replace(history, trajectories=rows[~lost])


@pytest.mark.parametrize(
    ("model", "make", "indicator"),
    [
        ("carm_nb", patchy_admissions, "heart_rate_not_recorded"),
        ("dynamic_48h", patchy_landmarks, "sf_ratio_min_not_recorded"),
        ("day_4", patchy_trajectories, "ldh_level_not_recorded"),
    ],
)
def test_everyone_is_kept_and_the_release_scores_them_as_the_fit_did(model, make, indicator):
    history, options = make(), FitOptions(quick=True, hold_out_from="2030-01-01")
    cohort = eligible(history, model, options, options.horizon_of(model))
    candidates = find_candidates(cohort, options)
    assert len(candidates.cohort) == len(cohort)
    own = study.procedure_for(candidates, options, False, quiet).for_release(np.arange(len(cohort)))
    release = study.fit(history, model, options, quiet).release
    assert indicator in release.terms
    assert any("not-recorded indicator" in note for note in release.notes)
    scores = score(model, pd.concat(cohort.features()), release, trajectories=history.trajectories)
    assert scores.scores["risk"].to_numpy() == pytest.approx(own.risk)
    assert scores.scores["assumptions"].notna().mean() > 0.35


def test_the_release_says_how_it_departs_from_the_paper():
    release = study.fit(patchy_admissions(), "carm_nb", QUICK, quiet).release
    assert "urea: recorded for under 10%" in release.dropped_predictors
    assert "takes the first value of each" in release.notes[0]
    assert release.needs == "some_data"


def test_inputs_that_were_only_ever_missing_together_may_be_missing_alone():
    history = patchy_admissions()
    release = study.fit(history, "carm_n", QUICK, quiet).release
    stays = history.admissions.dropna(subset="index_heart_rate")
    whole, lacking = (
        score("carm_n", rows, release).scores["risk"].mean()
        for rows in (stays, stays.assign(index_heart_rate=np.nan))
    )
    assert lacking == pytest.approx(whole, rel=0.25)


def test_a_complete_site_gets_the_papers_method():
    history = edited(histories.admission_history(2000), range(20), news2=np.nan)
    usual, strict = (
        study.fit(history, "carm_n", FitOptions(quick=True, strict=strict), quiet).release
        for strict in (False, True)
    )
    assert (usual.terms, usual.needs) == (strict.terms, None)


def test_an_input_that_the_dying_lack_is_not_required():
    history = histories.admission_history(4000)
    lacks = (history.admissions["outcome"] == "died") & some(4000, 0.26) | some(4000, 0.005, 1)
    assert lacks.mean() < 0.05
    history = edited(history, lacks, first_albumin=np.nan)
    assert study.fit(history, "carm_nb", QUICK, quiet).assessment.coverage.deaths == 1

    strict = study.fit(history, "carm_nb", FitOptions(quick=True, strict=True), quiet)
    assert [text.partition(":")[0] for text in strict.refusals] == ["Deaths scored"]
    assert sum("of those that ended in death" in text for text in verdict.cautions(strict)) == 2
    flow = [row.cells for row in people.flow(strict).rows if row.cells[0] == "albumin not recorded"]
    died = lacks & (history.admissions["outcome"] == "died")
    assert sum(int(cells[2]) for cells in flow) == died.sum()


@pytest.mark.parametrize(
    "options", [QUICK, FitOptions(quick=True, strict=True, without=["alertness"])]
)
def test_a_site_without_consciousness_need_not_invent_it(options):
    history = edited(
        histories.admission_history(1000), slice(None), news2=np.nan, index_alertness=None
    )
    history = replace(history, faults={"consciousness": Fault("no consciousness feed")})
    release = study.fit(history, "carm_n", options, quiet).release
    scores = score("carm_n", history.admissions, release, absent=history.faults).scores
    assert set(scores["status"]) == {"scored"}


def test_no_vital_signs_at_all_is_never_scored_unless_they_were_left_out():
    history = patchy_admissions()
    silent = history.admissions[:1].assign(
        news2=np.nan, index_news2=np.nan, index_heart_rate=np.nan
    )
    usual, without = (
        study.fit(history, "carm_n", FitOptions(quick=True, without=names), quiet).release
        for names in ([], ["vital_signs"])
    )
    reason = score("carm_n", silent, usual).scores["reason"][0]
    assert reason == "no vital signs within 24 hours of admission"
    assert score("carm_n", silent, without).scores["status"][0] == "scored"


def test_the_model_with_bloods_waits_for_the_first_result():
    history = patchy_admissions()
    release = study.fit(history, "carm_nb", QUICK, quiet).release
    arrival = history.admissions[:1].assign(first_albumin=np.nan, bloods_awaited=1)
    assert score("carm_nb", arrival, release).scores["reason"][0] == "no blood result yet"


def test_a_feed_at_fault_for_months_is_dropped_and_the_patients_are_kept():
    history = histories.admission_history(1000)
    exposures = history.admissions[["admission_id"]].assign(
        feed="respiratory_rate",
        loses_values=True,
        reason="missing",
        since=datetime(2024, 7, 1),
        until=history.as_of,
    )
    found = find_candidates(
        eligible(replace(history, exposures=exposures), "carm_n", QUICK, None), QUICK
    )
    assert len(found.cohort) == 1000
    assert "respiratory_rate: too often unusable or withheld" in found.dropped
