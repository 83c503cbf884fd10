"""Which rows get a result, the reasons given for the rest, and what a result assumed."""

from datetime import timedelta

import pandas as pd
import pytest

from scoring.apply import score
from scoring.faults import Fault
from scoring.release import bundled_releases
from scoring.withholding import EXPOSURE_COLUMNS
from tests.unit.scoring import invented_releases as invented
from tests.unit.scoring.patients import NO_SET, NOON, admission, frame, isaric, landmark, trajectory

RELEASES = {release.model: release for release in invented.all_releases()}
NO_INDEX_SET = "no complete set of vital signs within 24 hours of admission"
ABSENT, FAULTY = "never sent", "wrong unit"


def scored(model, row, release="invented", tests=None, **faults):
    """The one score of one row, checked to carry no number that its status forbids."""
    release = RELEASES.get(model) if release == "invented" else release
    trajectories = frame(*trajectory(**tests or {}))
    absent = {feed: Fault(ABSENT) for feed, fault in faults.items() if fault == ABSENT}
    wrong = [
        (row["admission_id"], feed, False, FAULTY, NOON - timedelta(days=9), NOON)
        for feed in faults.keys() - absent.keys()
    ]
    exposures = pd.DataFrame(wrong, columns=EXPOSURE_COLUMNS)
    result = score(
        model, frame(row), release, trajectories=trajectories, absent=absent, exposures=exposures
    )
    [outcome] = result.scores.astype(object).where(result.scores.notna(), None).itertuples()
    if outcome.status != "scored":
        assert outcome.reason
        assert outcome.risk is outcome.points is outcome.band is None
    if outcome.status not in ("scored", "rank_only"):
        assert outcome.linear_predictor is None
        assert result.inputs.empty
    return outcome


def test_statuses_take_precedence_in_order():
    release = invented.dynamic_48h(population="covid")
    row = landmark(ineligible_reason="end-of-life care", age=None, has_covid=0)
    outcome = scored("dynamic_48h", row, None, wcc=FAULTY)
    assert (outcome.status, outcome.reason) == ("not_eligible", "end-of-life care")
    row["ineligible_reason"] = None
    assert scored("dynamic_48h", row, None, wcc=FAULTY).status == "no_release"
    assert scored("dynamic_48h", row, release, wcc=FAULTY).status == "withheld"
    assert scored("dynamic_48h", row, release).status == "missing_inputs"
    assert scored("dynamic_48h", row | {"age": 70}, release).status == "rank_only"
    assert scored("dynamic_48h", row | {"age": 70, "has_covid": 1}, release).status == "scored"


@pytest.mark.parametrize("model", ["news2", "carm_n", "carm_nb", "isaric_4c", "day_4"])
def test_each_admission_model_reads_its_own_time_and_eligibility(model):
    later = NOON + timedelta(hours=5)
    outcome = scored(
        model, admission(**{f"{model}_ineligible_reason": "x", f"{model}_time": later})
    )
    assert (outcome.status, outcome.reason, outcome.prediction_time) == ("not_eligible", "x", later)


def test_news2_at_a_landmark_is_for_every_adult():
    assert scored("news2", landmark(ineligible_reason="no COVID-19", age=18)).status == "scored"
    assert scored("news2", landmark(age=None)).status == "scored"
    assert scored("news2", landmark(age=17.9)).reason == "under 18"


@pytest.mark.parametrize(
    ("model", "row", "reason"),
    [
        (
            "dynamic_48h",
            landmark(age=None, sf_ratio_min=None),
            "age not recorded; S/F ratio not recorded in the last 24 hours",
        ),
        (
            "dynamic_48h",
            landmark(fio2_unknown=1),
            "the newest SpO2 was taken on oxygen of unknown FiO2",
        ),
        ("news2", landmark(**NO_SET), "no complete set of vital signs in the last 12 hours"),
        ("news2", admission(**NO_SET), NO_INDEX_SET),
        ("carm_n", admission(**NO_SET), NO_INDEX_SET),
        ("carm_n", admission(male=None), "sex not recorded"),
        ("carm_n", admission(set_oxygen_flow=None), "oxygen flow not recorded"),
        ("carm_n", admission(set_heart_rate=0), "pulse is zero, which this model cannot use"),
        ("carm_nb", admission(first_creatinine=None, aki_stage=None), "creatinine not recorded"),
        ("day_4", admission(fever=None), "fever on admission not recorded"),
        ("isaric_4c", admission(**isaric([1] * 7 + [None], [0] * 7 + [None])), "CRP not recorded"),
    ],
)
def test_missing_inputs_are_named(model, row, reason):
    outcome = scored(model, row)
    assert (outcome.status, outcome.reason) == ("missing_inputs", reason)


def test_unknown_fio2_matters_only_to_a_release_that_uses_it():
    release = invented.invented("dynamic_48h", {"age_under_75": -1}, {"horizon_hours": 48})
    outcome = scored("dynamic_48h", landmark(fio2_unknown=1, oxygen_assumed=1), release)
    assert (outcome.status, outcome.assumptions) == ("rank_only", None)


def test_an_admission_model_needs_the_set_whatever_its_terms():
    release = invented.invented("carm_n", {"age": 0.1}, RELEASES["carm_n"].parameters)
    assert scored("carm_n", admission(**NO_SET), release).reason == NO_INDEX_SET


def test_day_4_needs_two_days_of_each_test_in_the_release():
    assert scored("day_4", admission(), tests={"lymphocytes": {0: 1}}).status == "scored"
    outcome = scored("day_4", admission(), tests={"crp": {2: 80}})
    assert outcome.reason == "CRP not measured on two different days by day 4"


@pytest.mark.parametrize("origin", ["published", "fitted"])
@pytest.mark.parametrize(
    ("model", "row"),
    [
        ("dynamic_48h", landmark(has_covid=0)),
        ("carm_n", admission(covid_19=0)),
        ("day_4", admission(covid_confirmed_by_day_4=0)),
    ],
)
def test_a_covid_release_only_ranks_other_patients(model, row, origin):
    make = getattr(invented, model)
    outside = scored(model, row, make(origin, "covid"))
    inside = scored(model, row, make(origin, "all_adults"))
    assert (outside.status, inside.status) == ("rank_only", "scored")
    assert "for patients with COVID-19" in outside.reason
    assert outside.linear_predictor == inside.linear_predictor


@pytest.mark.parametrize(
    ("model", "row", "feed", "fault", "is_withheld"),
    [
        ("dynamic_48h", landmark("A"), "il6", ABSENT, False),
        ("dynamic_48h", landmark("A"), "il6", FAULTY, False),
        ("dynamic_48h", landmark("B"), "il6", FAULTY, True),
        ("dynamic_48h", landmark(), "crp", FAULTY, False),
        ("dynamic_48h", landmark(), "oxygen", ABSENT, True),
        ("news2", landmark(**NO_SET), "consciousness", ABSENT, True),
        ("news2", landmark(), "spo2_scale", ABSENT, False),
        ("news2", landmark(), "diastolic_bp", ABSENT, False),
        ("carm_n", admission(), "diastolic_bp", FAULTY, True),
        ("carm_n", admission(), "diagnoses", ABSENT, False),
        ("carm_n", admission(), "albumin", ABSENT, False),
        ("carm_nb", admission(first_albumin=None), "albumin", ABSENT, True),
        ("isaric_4c", admission(), "crp", FAULTY, True),
        ("isaric_4c", admission(), "comorbidity_count", ABSENT, False),
        ("day_4", admission(), "crp", FAULTY, True),
        ("day_4", admission(), "lymphocytes", ABSENT, False),
        ("day_4", admission(), "temperature", ABSENT, False),
        ("day_4", admission(), "temperature", FAULTY, True),
    ],
)
def test_a_fault_withholds_only_what_needs_the_feed(model, row, feed, fault, is_withheld):
    outcome = scored(model, row, **{feed: fault})
    expected = ("withheld", fault) if is_withheld else ("scored", None)
    assert (outcome.status, outcome.reason) == expected


def test_an_absent_feed_is_the_only_reason_given_when_another_is_faulty_too():
    assert scored("news2", landmark(), oxygen=ABSENT, heart_rate=FAULTY).reason == ABSENT


def test_a_site_without_il6_still_gets_the_published_ranking():
    outcome = scored("dynamic_48h", landmark("A"), bundled_releases()[0], il6=ABSENT)
    assert outcome.linear_predictor == pytest.approx(-3.922035)


def test_a_feed_that_began_later_withholds_only_the_scores_before_it():
    features = frame(*(landmark(prediction_time=NOON + timedelta(hours=h)) for h in (-1, 0, 1)))
    result = score("news2", features, None, absent={"oxygen": Fault(ABSENT, until=NOON)})
    assert list(result.scores.status) == ["withheld", "scored", "scored"]
    assert set(result.inputs.row) == {1, 2}


@pytest.mark.parametrize(
    ("model", "row", "assumptions"),
    [
        ("dynamic_48h", landmark("B"), None),
        (
            "dynamic_48h",
            landmark("A", oxygen_assumed=1),
            "frailty not recorded; IL-6 not recorded; pH not recorded; air assumed",
        ),
        ("carm_n", admission(aki_no_baseline=1, news2_oxygen_assumed=1), "air assumed"),
        ("carm_n", admission(age_masked=1), "age masked, taken as 90"),
        (
            "carm_nb",
            admission(aki_no_baseline=1),
            "no baseline creatinine, so AKI stage taken as 0",
        ),
        (
            "isaric_4c",
            admission(isaric_comorbidities_approximate=1, isaric_spo2_on_oxygen=1),
            "comorbidities approximated from diagnoses; "
            "SpO2 measured on oxygen, so the score may be too low",
        ),
        (
            "news2",
            landmark(news2_oxygen_assumed=1, news2_later_alert="pulse"),
            "air assumed; charted later and would score 3: pulse",
        ),
        (
            "news2",
            landmark(**NO_SET, news2_later_alert="pulse"),
            "charted later and would score 3: pulse",
        ),
    ],
)
def test_assumptions_are_named(model, row, assumptions):
    assert scored(model, row).assumptions == assumptions


def test_another_horizon_is_stated_beside_the_risk():
    parameters = {"horizon_hours": 72, "baseline_hazard": 0.03}
    release = invented.invented("dynamic_48h", {"gcs_under_9": 1}, parameters)
    assert scored("dynamic_48h", landmark(gcs_latest=None), release, gcs=ABSENT).assumptions == (
        "Glasgow Coma Scale not recorded, taken as 12 or more; the risk is for 72 hours, not 48"
    )
