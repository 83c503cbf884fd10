"""Real samples, which are too small to promote a model from, run through to their reports."""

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
