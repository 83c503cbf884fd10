import csv
import json
import os
import pty
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.e2e.job.wards import NORMAL, admission, day, observation, rounds
from tests.postgres_server import PostgresServer
from tests.sites import SiteUnderTest, command_line
from tests.unit.scoring import invented_releases

WARDCAST = Path(sys.executable).with_name("wardcast")


@pytest.fixture(scope="module")
def site(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), new_warehouse(), "Europe/London")
    assert "has not run yet" in site.cli("status").out
    site.promote(invented_releases.dynamic_48h())
    site.deliver(
        admissions=[
            admission("00123"),
            admission("child", age=9),
            admission("home", discharged_at=day(0, 1), outcome="alive"),
            admission("backwards", discharged_at=day(-1)),
        ],
        observations=[
            *rounds(0, 1, ["00123"], NORMAL),
            observation("00123", "wcc", 6.2, day(1, -2), unit="10^9/L"),
        ],
        ward_stays=[{"admission_id": "00123", "ward": "=1+1\x1b[2J", "started_at": day(0)}],
    )
    site.summary = site.cli("run", "--as-of", "2025-03-02 07:00")
    return site


def test_run_shows_progress_and_ends_with_a_summary(site):
    assert site.summary.status == 0
    assert "Building the marts" in site.summary.err
    assert "Read 38 rows from 3 new files" in site.summary.out
    assert "as of 2025-03-02 07:00 GMT" in site.summary.out


def test_status_gives_age_checks_census_releases_and_advice(site):
    text = site.cli("status").out
    assert "days old" in text
    assert "Inpatients: 2" in text
    assert "Warning: 25% of one table's rows are set aside: 1 admissions" in text
    assert invented_releases.dynamic_48h().release_id in text
    assert "Next: the scores are old" in text


def test_explain_gives_the_terms_of_the_papers_first_example(site):
    text = site.cli("explain", "00123").out
    assert "risk 0.04% (linear predictor -3.922)" in text
    assert "frailty not recorded" in text
    assert "lowest respiratory rate  16 /min" in text
    assert "no_release: no release of carm_n is in use" in text
    assert "not_eligible: day 4 has not ended" in text
    assert "\x1b" not in text


def test_explain_says_why_there_is_no_score(site):
    assert site.cli("explain", "child").out.count("not_eligible: under 18") == 7
    assert "left before the end of day 4" in site.cli("explain", "home").out
    assert "ends_before_start" in site.cli("explain", "backwards").err
    unknown = site.cli("explain", "123' or '1'='1")
    assert (unknown.status, "no such admission" in unknown.err) == (1, True)


def test_sql_keeps_text_as_text(site):
    query = "select admission_id, ward, -1 as n, '50%:a {raw}' as t from reporting.ward_board"
    rows = list(
        csv.reader(site.cli("sql", f"{query} where ward is not null;", "--csv").out.splitlines())
    )
    assert rows == [
        ["admission_id", "ward", "n", "t"],
        ["00123", "'=1+1\x1b[2J", "-1", "50%:a {raw}"],
    ]
    shown = site.cli("sql", query).out
    assert "00123" in shown
    assert r"=1+1\x1b[2J" in shown


@pytest.mark.parametrize(
    "statement",
    [
        "delete from ledger.score_revisions",
        "select 1; commit; delete from ledger.score_revisions",
        "with gone as (delete from ledger.score_revisions returning 1) select * from gone",
        "drop view reporting.score_outcomes",
        "copy (select 1) to '{folder}/published/data/out.csv'",
        "select * from read_text('{folder}/wardcast.toml')",
        "select nonsense",
    ],
)
def test_sql_refuses_all_but_a_query(site, statement):
    outcome = site.cli("sql", statement.format(folder=site.folder))
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith("Error: ")
    assert site.value("select count(*) from score_outcomes") > 0


@pytest.mark.parametrize("arguments", [["--help"], ["status"], ["sql", "select 1"]])
def test_quick_commands_import_no_heavy_library(site, arguments):
    command = [sys.executable, "-X", "importtime", WARDCAST, "--site", site.folder, *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"dagster", "dbt", "great_expectations", "pandas"}


def test_a_moved_site_can_still_be_read(site, engine, postgres, tmp_path):
    site.copy(tmp_path / "before", postgres).promote(invented_releases.carm_n())
    moved = SiteUnderTest((tmp_path / "before").rename(tmp_path / "after"))
    assert moved.value("select count(*) from releases") == 3


def test_a_papers_figures_can_be_entered_promoted_and_rolled_back(new_warehouse, tmp_path):
    site = SiteUnderTest.create(tmp_path / "site", new_warehouse())

    def in_use():
        return [
            line.split()[0]
            for line in site.cli("releases", "list").out.splitlines()
            if "in use" in line
        ]

    (bundled,) = in_use()
    assert "-0.0116" in site.cli("releases", "show", bundled).out
    file = tmp_path / "release.json"
    assert site.cli("releases", "export", bundled, file).status == 0
    assert site.cli("releases", "import", file).out.split()[-1] == bundled

    document = json.loads(file.read_text())
    document["parameters"]["baseline_hazard"] = 0.02
    file.write_text(json.dumps(document))
    assert site.cli("releases", "export", bundled, file).status == 2
    entered = site.cli("releases", "import", file).out.split()[-1]
    assert in_use() == [bundled] != [entered]
    assert site.cli("releases", "promote", entered, "--accept", "From the supplement").status == 0
    assert in_use() == [entered]

    assert site.cli("releases", "rollback", bundled).status == 1
    assert site.cli("releases", "rollback", entered).status == 0
    assert in_use() == [bundled]
    assert site.cli("releases", "rollback", "dynamic_48h").status == 0
    assert in_use() == []
    assert site.cli("releases", "rollback", "dynamic_48h").status == 1

    file.write_text(invented_releases.carm_n(origin="demo").to_json())
    assert "only a demo site accepts it" in site.cli("releases", "import", file).err
    file.write_text("{")
    assert "Not a usable release" in site.cli("releases", "import", file).err


def init(folder, *more):
    options = ["--input", folder.parent, "--timezone", "UTC", "--population", "covid"]
    return command_line("init", folder, *options, *more)


def test_init_writes_commented_settings_once(tmp_path):
    folder = tmp_path / 'St "Ann\'s" \\ site' / "site"
    folder.parent.mkdir()
    assert init(folder, "--source", "mimic-iv").status == 0
    text = (folder / "wardcast.toml").read_text()
    assert text.count("\n# ") > 10
    assert tomllib.loads(text)["input"]["path"] == str(folder.parent)
    assert SiteUnderTest(folder).site.settings.input.shifted_dates
    again = init(folder)
    assert (again.status, "already a site" in again.err) == (2, True)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--timezone", "Mars/Olympus"], "use an IANA zone"),
        (["--input", "no/such/folder"], "is not a folder"),
        (["--warehouse", "mysql://host/db"], "use postgresql://"),
        (["--warehouse", "postgresql://me:hunter2@127.0.0.1/db"], "holds a password"),
    ],
)
def test_init_refuses_wrong_options(tmp_path, options, cause):
    outcome = init(tmp_path / "site", *options)
    assert (outcome.status, cause in outcome.err) == (2, True)
    assert "hunter2" not in outcome.err
    assert not (tmp_path / "site").exists()


def test_init_asks_only_at_a_terminal(tmp_path):
    command = [WARDCAST, "init", tmp_path / "site", "--input", tmp_path]
    piped = subprocess.run(command, input="", capture_output=True, text=True)
    assert (piped.returncode, "--timezone" in piped.stderr) == (2, True)
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "w") as keys, os.fdopen(terminal) as stdin:
        print("Asia/Shanghai\ncovid", file=keys, flush=True)
        subprocess.run(command, stdin=stdin, capture_output=True, check=True, timeout=60)
    assert SiteUnderTest(tmp_path / "site").site.settings.timezone == "Asia/Shanghai"


def test_expected_errors_give_one_message(tmp_path):
    def fails(status, cause, *arguments):
        outcome = command_line("--site", tmp_path, *arguments)
        (message,) = [line for line in outcome.err.splitlines() if not line.startswith("[")]
        assert (outcome.status, cause in message) == (status, True), message

    fails(2, "wardcast init", "status")
    site = SiteUnderTest.create(tmp_path, None)
    fails(1, "has not run yet", "sql", "select 1")
    fails(1, "no file of admissions or observations", "run")
    site.edit_settings("settle_seconds = 0", "settle = 0")
    fails(2, "schedule.settle: no such setting", "run")
    site.edit_settings("settle = 0", "settle_seconds =")
    fails(2, "not valid TOML", "run")


def test_a_stopped_server_gives_one_message(tmp_path):
    server = PostgresServer()
    site = SiteUnderTest.create(tmp_path, server.new_database())
    server.remove()
    for command in ("run", "status"):
        outcome = site.cli(command)
        assert (outcome.status, "PostgreSQL cannot be reached" in outcome.err) == (1, True)


def test_a_second_site_cannot_write_to_anothers_warehouse(postgres, tmp_path):
    url = postgres.new_database()
    first, second = (SiteUnderTest.create(tmp_path / name, url) for name in ("first", "second"))
    first.promote(invented_releases.carm_n())
    outcome = second.cli("run")
    assert (outcome.status, "belongs to another site" in outcome.err) == (2, True)
    second.edit_settings(second.site.settings.id, first.site.settings.id)
    assert second.cli("adopt").status == 0
    second.promote(invented_releases.carm_nb())
