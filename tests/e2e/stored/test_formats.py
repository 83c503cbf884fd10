"""Stores of a newer wardcast are refused. test_old_sites.py covers those of older ones."""

import pytest

from orchestration.core.settings.formats import SITE_FORMAT
from orchestration.ledger.format import MIGRATIONS
from orchestration.steps.access import writing
from scoring.release import bundled_releases
from tests.e2e.stored.searching import stored
from tests.sites import SiteUnderTest

VERSION_LINE = f"format_version = {SITE_FORMAT}\n"


def test_a_newer_site_is_refused_for_its_version_and_not_its_settings(tmp_path):
    site = SiteUnderTest.create(tmp_path, None)
    site.edit_settings(VERSION_LINE, f"format_version = {SITE_FORMAT + 1}\nnovelty = true\n")
    outcome = site.cli("status")
    assert outcome.status == 2 and "Upgrade wardcast" in outcome.err
    assert "novelty" not in outcome.err


@pytest.mark.parametrize("version", ["0", '"2"', "true", "1.5"])
def test_a_version_that_is_no_format_is_explained(tmp_path, version):
    site = SiteUnderTest.create(tmp_path, None)
    site.edit_settings(VERSION_LINE, f"format_version = {version}\n")
    assert "format_version: put back" in site.cli("status").err


def test_a_site_with_no_version_keeps_everything_until_told_otherwise(tmp_path):
    site = SiteUnderTest.create(tmp_path, None)
    site.edit_settings("report_days = 400\n", "")
    assert dict(site.site.settings.retention) == {"log_days": 90, "report_days": 400}
    site.edit_settings(VERSION_LINE, "")
    assert dict(site.site.settings.retention) == {"log_days": 90, "report_days": "forever"}


def test_a_newer_warehouse_is_refused_by_writers_and_readers(tmp_path, new_warehouse):
    site = SiteUnderTest.create(tmp_path, new_warehouse())
    with writing(site.site) as warehouse:
        warehouse.execute("update {ledger}.format set version = version + 1")
    for command in ("status", "report", "releases list", "forget 1", "releases rollback day_4"):
        outcome = site.cli(*command.split())
        assert outcome.status == 2 and "Upgrade wardcast" in outcome.err, command
    assert stored(site, "select version from ledger.format") == [(len(MIGRATIONS) + 1,)]


def test_a_newer_release_is_refused_for_its_version(tmp_path):
    site, path = SiteUnderTest.create(tmp_path, None), tmp_path / "release.json"
    text = bundled_releases()[0].to_json()
    path.write_text(text.replace('"format_version": 1', '"format_version": 2, "novelty": 1'))
    outcome = site.cli("releases", "import", path)
    assert outcome.status and "upgrade wardcast" in outcome.err and "novelty" not in outcome.err
