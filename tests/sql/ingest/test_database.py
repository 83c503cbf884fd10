import sqlite3

import psycopg
import pytest
import sqlalchemy as sa

from orchestration.core.errors import ConfigurationError, InputError, TransientError
from orchestration.ingest.database import engines
from orchestration.ingest.database.connection import PASSWORD_VARIABLE, reading_connection
from orchestration.ingest.load import load_input
from orchestration.ingest.withdrawal import withdraw_load
from orchestration.warehouse import connect
from tests.sites import command_line
from tests.sql.ingest.hospitals import empty_site
from tests.unit.ingest.folders import NOON, new_site

TABLES = [
    'create table "Admissions" ("Admission ID" bigint, patient_id text, admitted_at timestamp)',
    "create table observations (observation_id integer, patient_id text, code text,"
    " value numeric, observed_at timestamp, changed_at timestamp, counter bigint, name text)",
]


class Source:
    def __init__(self, sites, url, connection):
        self.site, self.url, self.connection = empty_site(sites), url, connection
        self.loads = 0
        for statement in TABLES:
            connection.execute(statement)

    def insert(self, number, value, day, connection=None):
        (connection or self.connection).execute(
            f"insert into observations values ({number}, 'P1', 'crp', {value}, '{NOON}',"
            f" '2025-03-{day:02} 08:00:{number:02}', {day * 1000 + number}, 'Ada')"
        )

    def load(self, **settings):
        site = self.site = new_site(
            self.site.folder, {"schema_prefix": "trust_"}, path=self.url, **settings
        )
        self.loads += 1
        with connect(site) as warehouse:
            summary = load_input(site, warehouse, self.loads, lambda text: None)
            self.stored = warehouse.execute(
                "select * from {raw}.observations order by _load_id, observation_id"
            )
        return summary

    def values(self):
        return [(row["observation_id"], row["value"]) for row in self.stored]


@pytest.fixture(params=["sqlite", "postgresql"])
def source(request, tmp_path, duckdb_sites, monkeypatch):
    monkeypatch.setattr(engines, "BATCH_ROWS", 2)
    if request.param == "sqlite":
        url = f"sqlite:///{tmp_path}/the ehr#1.db"
        connection = sqlite3.connect(tmp_path / "the ehr#1.db", isolation_level=None)
    else:
        url = request.getfixturevalue("postgres").new_database()
        connection = psycopg.connect(url, autocommit=True)
    yield Source(duckdb_sites, url, connection)
    connection.close()


@pytest.mark.parametrize("column", ["changed_at", "Counter"])
def test_a_change_column_misses_no_late_row_or_update(source, column):
    settings = {"change_columns": {"observations": column}}
    for number in range(1, 11):
        source.insert(number, 5, day=number)
    assert source.load(**settings).rows_read == 10
    assert source.load(**settings).rows_read == 1
    # Both bear stamps from long before the newest that has been read.
    source.insert(11, 6.5, day=2)
    source.connection.execute(
        "update observations set value = 7, changed_at = '2025-03-04 09:00:00', counter = 4005"
        " where observation_id = 4"
    )
    assert source.load(**settings).rows_read < 6
    assert source.values()[10:] == [("11", "6.5"), ("4", "7")]
    assert ("4", "5") in source.values()


def test_a_date_as_change_column_misses_no_edit_made_later_that_day(source):
    settings = {"change_columns": {"observations": "changed_on"}}
    for number in range(1, 11):
        source.insert(number, 5, day=1)
    source.connection.execute("alter table observations add column changed_on date")
    for number in range(1, 11):
        day = "9999-12-31" if number == 10 else f"2025-03-{number:02}"
        source.connection.execute(
            f"update observations set changed_on = '{day}' where observation_id = {number}"
        )
    assert source.load(**settings).rows_read == 10
    source.connection.execute("update observations set value = 7 where observation_id = 9")
    assert source.load(**settings).rows_read == 3
    assert source.values()[10:] == [("9", "7")]


def test_a_change_column_of_another_type_is_named(postgres, duckdb_sites):
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as connection:
        source = Source(duckdb_sites, url, connection)
        with pytest.raises(InputError, match="name holds times, dates or whole numbers"):
            source.load(change_columns={"observations": "name"})


def test_a_transaction_that_commits_after_a_run_is_read_by_the_next(postgres, duckdb_sites):
    url, settings = postgres.new_database(), {"change_columns": {"observations": "changed_at"}}
    with psycopg.connect(url, autocommit=True) as quick, psycopg.connect(url) as slow:
        source = Source(duckdb_sites, url, quick)
        source.insert(1, 5, day=1, connection=slow)
        source.insert(2, 6, day=9)
        source.load(**settings)
        slow.commit()
        source.load(**settings)
    assert source.values() == [("2", "6"), ("1", "5")]


def test_after_a_withdrawal_the_table_is_read_whole(source):
    settings = {"change_columns": {"observations": "changed_at"}}
    source.insert(1, 5, day=1)
    source.insert(2, 6, day=9)
    source.load(**settings)
    with connect(source.site) as warehouse:
        withdraw_load(source.site, warehouse, 1, (), "read half way through a refresh")
    assert source.load(**settings).rows_stored == 2


def test_a_snapshot_withdraws_deleted_rows_unless_too_many_go(source):
    for number in range(1, 21):
        source.insert(number, 5, day=1)
    source.load(snapshots=["observations"])
    source.connection.execute("delete from observations where observation_id = 20")
    assert source.load(snapshots=["observations"]).rows_withdrawn == 1
    assert (source.stored[-1]["observation_id"], source.stored[-1]["status"]) == ("20", "cancelled")
    source.connection.execute("delete from observations where observation_id > 10")
    with pytest.raises(InputError, match="lacks 9 rows"):
        source.load(snapshots=["observations"])
    assert source.load(snapshots=["observations"], snapshot_loss_share=0.5).rows_withdrawn == 9


def test_ids_keep_every_digit_and_the_connection_cannot_write(source):
    source.connection.execute(f"insert into \"Admissions\" values ({2**63 - 1}, '007', '{NOON}')")
    source.load()
    with connect(source.site) as warehouse:
        (row,) = warehouse.execute("select * from {raw}.admissions")
    assert list(row.values())[:3] == [str(2**63 - 1), "007", NOON]
    with (
        reading_connection(source.site) as connection,
        pytest.raises(sa.exc.DBAPIError, match=r"read-?only"),
    ):
        connection.exec_driver_sql("delete from observations")


def test_a_missing_table_or_column_is_named(source):
    with pytest.raises(ConfigurationError, match="has no column stamp"):
        source.load(change_columns={"observations": "stamp"})
    source.connection.execute("alter table observations drop column code")
    with pytest.raises(InputError, match="observations has no column named code"):
        source.load()
    source.connection.execute("drop table observations")
    with pytest.raises(InputError, match="no table or view observations"):
        source.load()


def test_tables_in_a_duckdb_warehouse(duckdb_sites):
    site = empty_site(duckdb_sites, path="warehouse:ehr")
    with connect(site) as warehouse:
        warehouse.execute("create schema ehr")
        for statement in TABLES:
            warehouse.execute(statement.replace("create table ", "create table ehr."))
        warehouse.execute(
            "insert into ehr.observations (patient_id, code, value, observed_at)"
            f" values ('P1', 'crp', 5, '{NOON}')"
        )
        load_input(site, warehouse, 1, print)
        warehouse.execute("update ehr.observations set value = 6")
        load_input(site, warehouse, 2, print)
        stored = warehouse.read("select value from {raw}.observations order by _load_id")
    assert stored[0].to_pylist() == ["5", "6"]


def test_no_error_quotes_a_password_or_a_row(postgres, duckdb_sites, monkeypatch):
    monkeypatch.setenv(PASSWORD_VARIABLE, "hunter2")
    with psycopg.connect(url := postgres.new_database(), autocommit=True) as connection:
        source = Source(duckdb_sites, url, connection)
        source.insert(1, 5, day=1)
        connection.execute(
            "create view ward_stays as"
            " select name::integer as admission_id, 1 as ward, 1 as started_at from observations"
        )
        with pytest.raises(InputError, match="ward_stays cannot be read") as failure:
            source.load()
    assert "Ada" not in str(failure.value)
    # The server's refusal quotes the database's name, which here is also the password.
    source.url = postgres.url("hunter2")
    with pytest.raises(TransientError, match="does not exist") as refusal:
        source.load()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://reader:hunter2@127.0.0.1/ehr",
        "postgresql://reader@127.0.0.1/ehr?password=hunter2",
        "mssql+pyodbc:///?odbc_connect=Server%3D127.0.0.1%3BPWD%3Dhunter2",
    ],
)
def test_a_password_in_the_url_is_refused_before_it_is_written(tmp_path, url):
    options = ["--input", url, "--timezone", "UTC", "--population", "covid"]
    outcome = command_line("init", tmp_path / "site", *options)
    assert (outcome.status, (tmp_path / "site").exists()) == (2, False)
    assert PASSWORD_VARIABLE in outcome.err
    assert "hunter2" not in outcome.err
