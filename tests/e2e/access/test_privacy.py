"""One site's good and bad days: what they leave in the open, and where they connect."""

import socket
import sys
from types import SimpleNamespace

import dagster as dg
import psycopg
import pytest

from orchestration.core.failures import DEBUG_VARIABLE
from orchestration.defs.definitions import site_definitions
from orchestration.defs.resource import RETRIES_TAG
from orchestration.warehouse import connect
from orchestration.warehouse.postgres.server import PASSWORD_VARIABLE
from tests.e2e.access import planted
from tests.e2e.access.planted import PASSWORDS, PATIENT_DATA, leaks
from tests.e2e.access.tracing import HOSTS_FILE, traced
from tests.e2e.job.wards import day, rounds
from tests.sites import SiteUnderTest, command_line

# Later steps first, so that no fault has to be mended before the next.
FAULTS = {
    "score": "{ledger}.board_patients",
    "build": "{marts}.admission_features",
    "load": "{raw}.observations",
}
HOLDS_PATIENTS = ("warehouse.duckdb", "published/", "reports/morning.html")


def make_writes_fail(site, table):
    """The database's error will quote a patient's id."""
    with connect(site.site) as warehouse:
        if site.site.is_embedded:
            warehouse.execute(
                f"create or replace table {table} as"
                f" select * replace (0 as admission_id) from {table}"
            )
        else:
            warehouse.execute(
                "create or replace function refuse() returns trigger language plpgsql"
                " as 'begin raise ''cannot audit %'', new.admission_id; end';"
                f" create trigger audit before insert on {table}"
                " for each row execute function refuse()"
            )


def run_as_the_daemon_does(site, home):
    with dg.DagsterInstance.local_temp(str(home), {"telemetry": {"enabled": False}}) as instance:
        job = site_definitions(site.folder).resolve_job_def("daily")
        result = job.execute_in_process(
            {
                "ops": {"load": {"config": {"as_of": "latest"}}},
                "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
            },
            instance=instance,
            tags={RETRIES_TAG: "0"},
            raise_on_error=False,
        )
    assert not result.success


@pytest.fixture(scope="module", params=["duckdb", pytest.param("postgres", marks=pytest.mark.slow)])
def story(request, tmp_path_factory):
    engine = request.param
    folder = tmp_path_factory.mktemp("story")
    site, home, said = SiteUnderTest(folder / "site"), folder / "dagster", {}
    site.input = folder / "input"
    site.input.mkdir()
    home.mkdir()
    options = ["--input", site.input, "--timezone", "UTC", "--population", "all_adults"]
    servers = set()
    if engine == "postgres":
        postgres = request.getfixturevalue("postgres")
        options += ["--warehouse", planted.database_with_password(postgres, "planted_job")]
        servers = {f"127.0.0.1:{postgres.port}"}

    def command(name, *arguments):
        with planted.lax_umask():
            outcome = site.cli(*arguments)
        said[name] = (outcome.out + outcome.err).encode()
        return outcome.status

    with pytest.MonkeyPatch.context() as patch:
        patch.delenv(DEBUG_VARIABLE, raising=False)
        patch.setenv(PASSWORD_VARIABLE, planted.PASSWORD)
        with planted.lax_umask():
            assert command_line("init", site.folder, *options).status == 0
        site.edit_settings("settle_seconds = 120", "settle_seconds = 0")
        planted.deliver_planted(site)
        first = traced(
            [planted.WARDCAST, "--site", site.folder, "run", "--as-of", "latest"],
            folder / "trace",
            umask=0,
        )
        assert first.status == 0, first.output
        said["run"] = first.output.encode()
        features = site.cli("sql", "select admission_id from admission_features").out
        for words in ("status", "report", "quality list", "loads list", "releases list"):
            assert command(words, *words.split()) == 0
        command("validate", "validate", site.value("select release_id from releases"))
        command("fit", "fit", "carm_n", "--quick")
        too_open = planted.open_to_others(site.folder)

        for name, content in planted.BAD_FILES.items():
            (site.input / name).write_bytes(content)
            assert command(name, "run", "--as-of", "latest") == 1
            (site.input / name).unlink()
        for number, (step, table) in enumerate(FAULTS.items(), 1):
            site.deliver(observations=rounds(number, number, planted.INPATIENTS))
            make_writes_fail(site, table)
            run_as_the_daemon_does(site, home)
            command(f"status after {step}", "status")
        command("failed run", "run", "--as-of", day(3))
        records = {
            view: str(site.rows(f"select * from {view}")).encode()
            for view in ("runs", "quality_results", "assessments", "row_accounts")
        }
        files = planted.contents(site.folder)

        patch.setenv(DEBUG_VARIABLE, "1")
        debugging = site.cli("run", "--as-of", day(3)).err.encode()
        if engine == "postgres":
            patch.setenv(PASSWORD_VARIABLE, planted.PASSWORD + " mistyped")
            for name in ("run", "status"):
                command(f"{name} with a wrong password", name)
                assert b"password authentication failed" in said[f"{name} with a wrong password"]
            run_as_the_daemon_does(site, home)
    return SimpleNamespace(
        said=said,
        records=records,
        files=files,
        dagster=planted.contents(home),
        features=features,
        debugging=debugging,
        too_open=too_open,
        first_run=first,
        servers=servers,
    )


def test_the_search_finds_what_was_planted_where_it_belongs(story):
    assert "2718281828" in story.features
    assert PATIENT_DATA.search(story.files["reports/morning.html"])
    assert PATIENT_DATA.search(story.debugging)


def test_no_command_prints_a_patients_data(story):
    for name in planted.BAD_FILES:
        assert f"Error: {name}".encode() in story.said[name]
    for step in FAULTS:
        assert f"The {step} step failed".encode() in story.said[f"status after {step}"]
    assert b"in the model admission_features" in story.said["status after build"]
    assert leaks(story.said, PATIENT_DATA) == {}


def test_dagster_and_the_record_of_runs_hold_no_patients_data(story):
    for step in FAULTS:
        assert f"The {step} step failed".encode() in b"".join(story.dagster.values())
    assert leaks(story.dagster | story.records, PATIENT_DATA) == {}


def test_logs_data_docs_and_validation_reports_hold_no_patients_data(story):
    files = {
        name: data for name, data in story.files.items() if not name.startswith(HOLDS_PATIENTS)
    }
    assert "data_docs/index.html" in files
    assert sum(name.startswith("reports/") for name in files) == 2
    assert leaks(files, PATIENT_DATA) == {}


def test_a_password_is_nowhere(story):
    everything = story.said | story.records | story.files | story.dagster
    assert leaks(everything | {"debugging": story.debugging}, PASSWORDS) == {}


def test_a_sites_files_are_its_owners_alone(story):
    assert story.too_open == []


def test_a_run_reaches_its_warehouse_and_nothing_else(story):
    assert story.first_run.reached() == story.servers


@pytest.mark.slow
def test_a_run_reaches_its_source_and_keeps_its_password(postgres, tmp_path, monkeypatch):
    url = planted.database_with_password(postgres, "planted_source")
    with psycopg.connect(url, password=planted.PASSWORD) as source:
        source.execute(
            "create table admissions as select 'zqxj' as admission_id, 'zqxj' as patient_id,"
            " timestamp '2025-03-01 04:00' as admitted_at, 54 as age;"
            " create table observations as select admission_id, patient_id, 'heart_rate' as code,"
            " 80 as value, admitted_at as observed_at from admissions"
        )
    site = SiteUnderTest.create(tmp_path / "site", None, input={"path": url})
    monkeypatch.delenv(DEBUG_VARIABLE, raising=False)
    monkeypatch.setenv("WARDCAST_SOURCE_PASSWORD", planted.PASSWORD + " mistyped")
    refused = site.cli("run").err
    assert "password authentication failed" in refused
    monkeypatch.setenv("WARDCAST_SOURCE_PASSWORD", planted.PASSWORD)
    run = traced(
        [planted.WARDCAST, "--site", site.folder, "run", "--as-of", "latest"], tmp_path / "trace"
    )
    assert run.status == 0, run.output
    said = {"output": (refused + run.output).encode()}
    assert leaks(said, PATIENT_DATA) == leaks(said | planted.contents(site.folder), PASSWORDS) == {}
    assert run.reached() == {f"127.0.0.1:{postgres.port}"}


@pytest.mark.parametrize(
    ("statement", "looks_up"),
    [
        ("psycopg.pq.PGconn.connect_start(b'host=127.0.0.1 port={port}')", False),
        ("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))", False),
        ("socket.socket().connect((socket.gethostbyname('localhost'), {port}))", True),
    ],
)
def test_the_trace_sees_a_childs_connections_and_look_ups(statement, looks_up, tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.socket(type=socket.SOCK_DGRAM) as datagrams,
    ):
        port = listener.getsockname()[1]
        datagrams.bind(("127.0.0.1", port))
        program = f"import {statement.partition('.')[0]}; {statement.format(port=port)}"
        child = ["sh", "-c", '"$0" -c "$1"; exit $?', sys.executable, program]
        outcome = traced(child, tmp_path / "trace")
    assert outcome.status == 0, outcome.output
    assert outcome.reached() == {f"127.0.0.1:{port}"} | ({HOSTS_FILE} if looks_up else set())
