"""Stores of a newer wardcast are refused, and those of an older one open whole."""

import os
import subprocess
import sys

import psycopg
import pytest

from orchestration.core.settings.formats import SITE_FORMAT
from orchestration.ledger.format import MIGRATIONS
from orchestration.steps.access import writing
from scoring.release import bundled_releases
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.wards import day, open_ward, rounds
from tests.e2e.stored.loads import forget
from tests.e2e.stored.searching import stored, traces
from tests.postgres_server import ROOT
from tests.sites import SiteUnderTest

# Each released commit, with the format of its warehouse.
RELEASED = {"f6677be": 4, "4091ce4": 5}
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


@pytest.fixture
def older(commit, tmp_path_factory):
    """Runs the `wardcast` command of a released commit."""
    folder = tmp_path_factory.mktemp("released")
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("This checkout lacks the history that holds that release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)

    def run(*arguments, status=0):
        command = [sys.executable, "-c", "from orchestration.cli import main; main()"]
        done = subprocess.run(
            [*command, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    ("commit", "on_server"),
    [
        *(("f6677be", False), ("4091ce4", True)),
        pytest.param("f6677be", True, marks=pytest.mark.slow),
        pytest.param("4091ce4", False, marks=pytest.mark.slow),
    ],
)
def test_what_a_release_stored_opens_whole(older, commit, tmp_path, on_server, request):
    url = request.getfixturevalue("postgres").new_database() if on_server else None
    site, exported = SiteUnderTest(tmp_path / "site"), tmp_path / "old.json"
    site.input.mkdir(parents=True)
    options = ["--input", site.input, "--timezone", "UTC", "--population", "all_adults"]
    older("init", site.folder, *options, *["--warehouse", url] * bool(url))
    open_ward(site, 1)
    older("--site", site.folder, "run", "--as-of", day(1))
    release = site.value("select release_id from releases")
    older("--site", site.folder, "releases", "export", release, exported)
    assert stored(site, "select version from ledger.format") == [(RELEASED[commit],)]
    settings = (site.folder / "wardcast.toml").read_text()
    history = "select * from score_history where run_id = 1 order by revision_id"
    before, shown = site.rows(history), contents(site)
    board = site.rows("select * from ward_board_history order by sort_order")
    if url:
        with psycopg.connect(url) as analyst:
            for view in ("ward_board", "ward_summary", "score_outcomes"):
                analyst.execute(f"create view public.my_{view} as select * from reporting.{view}")

    for command in ("report", "explain a1", "releases list", "loads list", "quality list"):
        assert site.cli(*command.split()).status == 0, command
    assert "2025-03-02" in site.cli("status").out
    assert site.cli("releases", "import", exported).status == 0
    assert site.value("select release_id from releases") == release
    assert site.cli("suspend", "news2", "--reason", "Before the first run").status == 0
    assert site.value("select count(news2_points) from ward_board") == 0
    assert site.cli("resume").status == 0
    assert_same(contents(site), shown)
    columns = ", ".join(board[0])
    assert site.rows(f"select {columns} from ward_board_history order by sort_order") == board
    if url:
        assert stored(site, "select count(*) from public.my_ward_board") == [(len(board),)]

    site.deliver(observations=rounds(2, 2))
    run = site.run(day(2))
    assert run.counts["files_loaded"] == 1
    assert site.rows(history) == before != []
    assert site.value("select max(revision) from score_history") == 1
    forget(site, "patient-a17")
    assert traces(site, "patient-a17") == set()
    assert (site.folder / "wardcast.toml").read_text() == settings
    assert "Upgrade wardcast" in older("--site", site.folder, "run", status=2)
