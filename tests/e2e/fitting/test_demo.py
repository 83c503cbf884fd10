import json
from datetime import datetime
from pathlib import Path
from unittest import mock

import pytest

from scoring.registry import RISK_MODELS
from tests.sites import SiteUnderTest, command_line


def demo_site(sites, *options):
    site = SiteUnderTest(sites.folder())
    # The hospital ends at the present hour, which decides its patients.
    with mock.patch("orchestration.cli.demo.now", lambda: datetime(2025, 6, 2, 6)):
        site.outcome = command_line("demo", site.folder, "--days", 1, *options)
    assert site.outcome.status == 0, site.outcome.err
    site.report = Path(site.outcome.out.split()[-1]).relative_to(site.folder)
    return site


@pytest.fixture
def demo(duckdb_sites):
    return duckdb_sites.copy(demo_site, "--admissions", 1000)


@pytest.mark.slow
def test_at_its_usual_size_every_model_has_a_fit_that_passes_the_gate(duckdb_sites):
    demo = demo_site(duckdb_sites)
    rows = demo.rows(
        "select promotions.model, passed, overridden from promotions"
        " inner join assessments using (assessment_id) order by promotion_id"
    )
    assert rows == [{"model": model, "passed": True, "overridden": None} for model in RISK_MODELS]
    for model in RISK_MODELS:
        assert demo.value(f"select count({model}_risk) from ward_board") > 0
    assert demo.value("select count(*) from discharge_review") > 0

    name = demo.value("select release_id from releases where model = 'carm_n'")
    assert demo.cli("releases", "rollback", "carm_n").status == 0
    assert demo.cli("releases", "promote", name, "--reason", "Agreed in committee").status == 0
    row = demo.row("select reason, overridden from promotions order by promotion_id desc limit 1")
    assert row == {"reason": "Agreed in committee", "overridden": None}


def test_a_small_demo_says_what_it_is_and_what_did_not_pass(demo):
    assert "fewer resamples" in demo.outcome.out
    assert (demo.folder / demo.report).is_file()
    assert demo.value("select count(*) from runs where status = 'published'") == 2
    assert demo.value("select count(*) from assessments where passed") == 0
    assert demo.rows("select origin from releases where is_active") == [{"origin": "published"}]
    for model in RISK_MODELS:
        assert f"Not promoted: {model}," in demo.outcome.out
    reports = [path.read_text() for path in (demo.folder / "reports").glob("*-fit-*")]
    assert ["Synthetic data." in report for report in reports] == [True] * 6


@pytest.mark.parametrize("origin", ["demo", "fitted"])
def test_a_real_site_refuses_a_demos_release_whatever_origin_it_claims(demo, tmp_path, origin):
    document = json.loads(demo.value("select document from releases where model = 'day_4'"))
    (file := tmp_path / "release.json").write_text(json.dumps(document | {"origin": origin}))
    outcome = SiteUnderTest.create(tmp_path / "real", None).cli("releases", "import", file)
    assert outcome.status == 1
    assert "only a demo site accepts it" in outcome.err


def test_a_demo_cannot_be_relabelled_as_a_real_site(demo):
    demo.edit_settings("demo = true", "demo = false")
    assert "can only be a demo" in demo.cli("fit", "carm_n").err
    outcome = demo.cli("releases", "promote", "carm_nb", "--accept", "Go live")
    assert "can only be a demo" in outcome.err
