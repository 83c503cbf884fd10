"""What `wardcast dashboards` refuses, before it installs anything."""

import socket

import pytest

from orchestration.core.errors import WardcastError
from orchestration.pages.dashboards.installation import installed
from tests.sites import SiteUnderTest


@pytest.fixture
def site(tmp_path):
    return SiteUnderTest.create(tmp_path / "site", None)


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("postgresql://reader:secret@127.0.0.1/site", "set WARDCAST_DASHBOARDS_PASSWORD"),
        ("postgresql://reader@127.0.0.1/site?password=secret", "set WARDCAST_DASHBOARDS_PASSWORD"),
        ("postgresql://reader@127.0.0.1:secret/site", "Use postgresql://USER@HOST"),
        ("mysql://reader:secret@127.0.0.1/site", "Use postgresql://USER@HOST"),
    ],
)
def test_a_wrong_url_is_refused_without_being_repeated(site, tmp_path, url, advice):
    outcome = site.cli("dashboards", "--database-url", url, "--export", tmp_path / "out.zip")
    assert outcome.status == 2
    assert advice in outcome.err
    assert "secret" not in outcome.err


def test_a_port_in_use_is_refused(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = site.cli("dashboards", "--port", taken.getsockname()[1])
    assert outcome.status == 2
    assert "Choose another with --port" in outcome.err


def test_a_failed_installation_says_what_to_do(site, tmp_path, monkeypatch):
    monkeypatch.delenv("WARDCAST_CACHE")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "empty"))
    with pytest.raises(WardcastError, match="UV_DEFAULT_INDEX") as refusal:
        installed(site.site, print)
    assert str(site.site.state_folder) in str(refusal.value)


def test_a_site_that_has_never_run_is_told_to(new_warehouse, tmp_path):
    site = SiteUnderTest.create(tmp_path, new_warehouse())
    outcome = site.cli("dashboards", "--port", "0")
    assert (outcome.status, "wardcast run" in outcome.err) == (1, True)


def test_an_account_that_cannot_connect_is_named(site, postgres):
    url = postgres.url("postgres").replace("wardcast@", "nobody_here@")
    outcome = site.cli("dashboards", "--port", "0", "--database-url", url)
    assert (outcome.status, '"nobody_here" does not exist' in outcome.err) == (1, True)
