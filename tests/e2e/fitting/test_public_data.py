"""Real, incomplete records, run through to their releases and reports."""

import re

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from scoring.release import Release
from tests.sites import SiteUnderTest


def published(folder, timezone, population, **input_settings):
    site = SiteUnderTest.create(folder, None, timezone, population, input=input_settings)
    site.run_steps("latest")
    return site


def last_report(site):
    file = site.value("select report_file from assessments order by assessment_id desc limit 1")
    return (site.folder / file).read_text()


def fitted_but_refused(site, model):
    outcome = site.cli("fit", model, "--quick")
    assert outcome.status == 0, outcome.out + outcome.err
    assert "Promotion is refused: the sample is too small." in last_report(site)
    name = outcome.out.split()[-1]
    refused = site.cli("releases", "promote", name)
    assert refused.status == 1
    assert "too small" in refused.err
    return Release.from_json(
        site.value("select document from releases where release_id = :id", id=name)
    )


def test_mimic_iv(public_data, tmp_path):
    source = {"path": str(public_data / "mimic_iv"), "source": "mimic-iv", "shifted_dates": True}
    site = published(tmp_path, "UTC", "all_adults", **source)
    assert (
        "il6_latest: never recorded" in fitted_but_refused(site, "dynamic_48h").dropped_predictors
    )
    for model in ("carm_n", "carm_nb"):
        assert site.cli("fit", model).status == 1
        assert "The development sample is too small" in last_report(site)


def test_tongji(public_data, tmp_path):
    site = published(tmp_path, "Asia/Shanghai", "covid", path=str(public_data / "tongji/native"))
    release = fitted_but_refused(site, "day_4")
    assert "fever: never recorded" in release.dropped_predictors
    assert release.population == "covid"


@pytest.fixture(scope="module")
def eicu(public_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("eicu")
    return published(folder, "UTC", "all_adults", path=str(public_data / "eicu/native"))


def test_eicu_raises_no_finding(eicu):
    assert eicu.rows("select message from quality_results where not passed") == []
    assert eicu.value("select count(*) from scores where status = 'withheld'") == 0


@pytest.mark.parametrize(
    ("arguments", "least_auroc"),
    [
        ("dynamic_48h", 0.7),
        ("dynamic_48h --variant boosted", 0.8),
        ("dynamic_stay", 0.8),
        ("carm_n", 0.65),
        ("carm_nb", 0.65),
    ],
)
def test_a_fit_to_eicu_scores_nine_in_ten_of_those_with_vital_signs(
    eicu, tmp_path, arguments, least_auroc
):
    outcome = eicu.cli("fit", *arguments.split(), "--quick", "--hold-out-share", "0.3")
    assert outcome.status == 0, outcome.out + outcome.err
    eicu.cli("validate", outcome.out.split()[-1], "--scores", file := tmp_path / "scores.csv")
    rows = pd.read_csv(file)
    assert roc_auc_score(rows["outcome"], rows["risk"]) > least_auroc
    [share] = re.findall(r"Patients scored +([\d.]+)%", outcome.out)
    assert float(share) >= 90
    charted = eicu.value("select count(index_news2) from {marts}.admission_features")
    assert rows["admission_id"].nunique() == pytest.approx(0.3 * charted, rel=0.12)


def test_a_repeated_fit_does_not_escape_a_refusal_of_the_same_figures(eicu):
    weak = ("fit", "carm_n", "--without", "vital_signs", "--hold-out-share", "0.4", "--resamples")
    first, again = (eicu.cli(*weak, resamples).out.split()[-1] for resamples in (20, 21))
    assert first != again
    number = eicu.value("select assessment_id from assessments where release_id = :id", id=first)
    assert f"In assessment {number}: Discrimination" in eicu.cli("releases", "promote", again).err
