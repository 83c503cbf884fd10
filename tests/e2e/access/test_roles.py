"""PostgreSQL's roles, by what the server refuses them."""

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege, RaiseException

from orchestration.ledger import views
from tests.e2e.job.wards import admission, day, rounds
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases

ADMINISTRATOR = "wardcast"


def as_role(url, role):
    return f"postgresql://{role}@{url.partition('@')[2]}"


def session(site, role):
    return psycopg.connect(as_role(site.site.settings.warehouse.url, role), autocommit=True)


def make_roles(site, *options, administrator=ADMINISTRATOR):
    printed = site.cli("roles", *options)
    assert printed.status == 0, printed.err
    with session(site, administrator) as connection:
        connection.execute(printed.out)


def relations(site):
    """Every table and view of the site, with its first column."""
    with session(site, ADMINISTRATOR) as connection:
        return dict(
            connection.execute(
                "select table_schema || '.' || table_name, quote_ident(column_name)"
                " from information_schema.columns where ordinal_position = 1"
                " and table_schema not in ('pg_catalog', 'information_schema')"
            )
        )


def readable(site, role):
    found = set()
    with session(site, role) as connection:
        for name in relations(site):
            try:
                connection.execute(f"select * from {name} limit 0")
            except InsufficientPrivilege:
                continue
            found.add(name)
    return found


def within(site, *schemas):
    found = {name for name in relations(site) if name.partition(".")[0] in schemas}
    assert {name.partition(".")[0] for name in found} == set(schemas)
    return found


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    """Its roles came first, so every table was made after the grants."""
    url = as_role(postgres.new_database(), "north_job")
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), url)
    make_roles(site)
    database = url.rpartition("/")[2]
    site.analyst, site.dashboards = "ann", f"{database}_dashboards"
    with session(site, ADMINISTRATOR) as connection:
        connection.execute(f"create role ann login in role {database}_analysts")
    site.deliver(admissions=[admission("a")], observations=rounds(0, 0, ["a"]))
    site.run_steps(day(0))
    return site


def test_each_reader_reads_its_schemas_and_no_other(site):
    assert readable(site, site.analyst) == within(site, "reporting", "marts")
    assert readable(site, site.dashboards) == within(site, "reporting")
    with session(site, site.dashboards) as connection:
        assert connection.execute("select admission_id from reporting.ward_board").fetchall() == [
            ("a",)
        ]


@pytest.mark.parametrize("reader", ["analyst", "dashboards"])
def test_no_reader_changes_anything_even_through_a_view(site, reader):
    with session(site, "north_job") as job:
        job.execute("create or replace view reporting.simple as table ledger.score_revisions")
        # The view does pass writes on.
        with job.transaction(force_rollback=True):
            assert job.execute("delete from reporting.simple").rowcount > 0
    statements = [
        "delete from reporting.simple",
        "truncate ledger.score_revisions",
        "truncate marts.census",
        "drop view reporting.score_history cascade",
        "create or replace view reporting.scores as select 1",
        "create table marts.mine ()",
        "create schema mine",
        "set role north_job",
    ]
    with session(site, getattr(site, reader)) as connection:
        for statement in statements:
            with pytest.raises(InsufficientPrivilege):
                connection.execute(statement)
        for name, column in relations(site).items():
            for write in (
                f"delete from {name}",
                f"update {name} set {column} = null",
                f"insert into {name} ({column}) values (null)",
            ):
                # The other errors are for views and columns that nobody can write to.
                with pytest.raises(
                    (
                        InsufficientPrivilege,
                        psycopg.errors.ObjectNotInPrerequisiteState,
                        psycopg.errors.FeatureNotSupported,
                    )
                ):
                    connection.execute(write)


@pytest.mark.parametrize(
    "statement",
    ["select pg_read_file('PG_VERSION')", "create role more", "create database more"],
)
def test_the_job_is_no_administrator(site, statement):
    with session(site, "north_job") as job, pytest.raises(InsufficientPrivilege):
        job.execute(statement)


def test_a_view_that_an_upgrade_adds_is_readable(site, monkeypatch):
    query = "select run_id from {ledger}.run_ends"
    added = [
        *views.reporting_views("postgres"),
        views.View("added", query, "New.", {"run_id": "The run."}),
    ]
    monkeypatch.setattr(views, "reporting_views", lambda engine="duckdb": added)
    site.promote()
    assert "reporting.added" in readable(site, site.dashboards) & readable(site, site.analyst)


def test_running_it_again_takes_back_stray_rights(site):
    with session(site, ADMINISTRATOR) as connection:
        connection.execute(
            "grant usage on schema ledger to public; grant all on ledger.score_revisions to public;"
            f" grant all on all tables in schema reporting to {site.dashboards}"
        )
    assert "ledger.score_revisions" in readable(site, site.dashboards)
    make_roles(site)
    assert readable(site, site.dashboards) == within(site, "reporting")
    with session(site, ADMINISTRATOR) as connection:
        rights = connection.execute(
            "select distinct privilege_type from information_schema.table_privileges"
            " where grantee = %s",
            [site.dashboards],
        )
        assert rights.fetchall() == [("SELECT",)]


@pytest.mark.slow
def test_grants_outlive_a_rebuild_of_the_marts(site):
    identity = "select cast(cast('marts.census' as regclass) as oid)"
    before = site.value(identity)
    site.run_steps(day(0), full_refresh=True)
    assert site.value(identity) != before
    assert readable(site, site.analyst) == within(site, "reporting", "marts")
    assert readable(site, site.dashboards) == within(site, "reporting")


def test_a_superusers_site_moves_to_a_new_account(postgres, tmp_path):
    url = postgres.new_database()
    site = SiteUnderTest.create(tmp_path, url, warehouse={"schema_prefix": "south_"})
    site.promote(invented_releases.carm_n())
    with pytest.raises(RaiseException, match="wardcast is a superuser"):
        make_roles(site)
    site.edit_settings(url, as_role(url, "South-Job"))
    make_roles(site)
    site.promote(invented_releases.carm_nb())
    assert readable(site, "South-Job") == set(relations(site))
    dashboards = f"{url.rpartition('/')[2]}_south_dashboards"
    assert readable(site, dashboards) == within(site, "south_reporting")


def test_the_databases_owner_can_make_the_roles_under_other_names(postgres, tmp_path):
    # Roles are named after the database, and outlive it, so its name must be a new one.
    url = postgres.new_database(name="site_east")
    site = SiteUnderTest.create(tmp_path, as_role(url, "east_job"))
    with session(site, ADMINISTRATOR) as connection:
        connection.execute(
            "create role east_owner login createrole;"
            f" alter database {url.rpartition('/')[2]} owner to east_owner"
        )
    for _ in range(2):
        make_roles(site, "--dashboards", "east_screens", administrator="east_owner")
        site.promote()
        assert readable(site, "east_screens") == within(site, "reporting")


def test_the_sql_refuses_another_database(site, postgres):
    with (
        psycopg.connect(postgres.new_database()) as connection,
        pytest.raises(RaiseException, match="not the site's database"),
    ):
        connection.execute(site.cli("roles").out)


@pytest.mark.parametrize(
    ("url", "options", "cause"),
    [
        (None, [], "for PostgreSQL"),
        ("postgresql://127.0.0.1/db", [], "must name the job's account"),
        ("postgresql://job@127.0.0.1/db", ["--analysts", "a'$$"], "cannot be used"),
        ("postgresql://job@127.0.0.1/" + "d" * 55, [], "cannot be used"),
        ("postgresql://job@127.0.0.1/db", ["--dashboards", "job"], "a different name each"),
    ],
)
def test_wrong_names_are_refused(tmp_path, url, options, cause):
    outcome = SiteUnderTest.create(tmp_path, url).cli("roles", *options)
    assert (outcome.status, outcome.out, cause in outcome.err) == (2, "", True)
