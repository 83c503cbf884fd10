"""What `wardcast sql` refuses. On PostgreSQL the site's account is a superuser."""

import psycopg
import pytest

from tests.sites import SiteUnderTest

SECRET = "the-contents-of-a-file"
ONLY_READS = "only reads"


def new_site(folder, url):
    site = SiteUnderTest.create(folder, url, warehouse={"schema_prefix": "own_"})
    # Makes the ledger and the views, which is much quicker than a run.
    site.promote()
    return site


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    site = new_site(tmp_path_factory.mktemp("embedded"), None)
    # The one folder that DuckDB itself leaves open to the reader.
    site.files = site.folder / "published" / "data"
    (site.files / "note.csv").write_text(SECRET)
    return site


@pytest.fixture(scope="module")
def served(postgres, tmp_path_factory):
    site = new_site(tmp_path_factory.mktemp("served"), postgres.new_database())
    site.files = postgres.folder
    with psycopg.connect(site.site.settings.warehouse.url) as connection:
        connection.execute(
            f"create table own_raw.rows as select '{SECRET}' as id;"
            f" copy own_raw.rows to '{site.files}/note.csv';"
            " create function public.peek() returns text stable return (table own_raw.rows)"
        )
    assert site.value(f"select pg_read_file('{site.files}/note.csv')").strip() == SECRET
    return site


@pytest.fixture
def site(engine, request):
    return request.getfixturevalue("embedded" if engine == "duckdb" else "served")


def assert_refused(site, query, cause):
    outcome = site.cli("sql", query.format(files=site.files))
    assert (outcome.status, outcome.out) == (1, "")
    assert cause in outcome.err
    assert SECRET not in outcome.err
    assert not (site.files / "out.csv").exists()
    assert (site.files / "note.csv").read_text().strip() == SECRET
    assert site.value("select count(*) from releases") == 1


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("delete from own_ledger.releases", ONLY_READS),
        ("with gone as (delete from promotions returning 1) select 1", ONLY_READS),
        ("select 1; delete from own_ledger.releases", ONLY_READS),
        ("select 1; end; delete from own_ledger.releases; commit; --", ""),
        ("select 1; select 2", ""),
        ("select 1 as n into made", ""),
        ("drop view own_reporting.releases cascade", ONLY_READS),
        ("copy (select 1) to '{files}/out.csv'", ONLY_READS),
        ("/* nothing */", ONLY_READS),
        ("select * from own_ledger.releases", "cannot read own_ledger.releases"),
        ("select 1 where exists (select 1 from OWN_LEDGER.format)", "cannot read own_ledger"),
        ("select * from pg_catalog.pg_settings", "cannot read pg_catalog"),
        ("select nonsense from releases", "nonsense"),
    ],
)
def test_both_engines_refuse(site, query, cause):
    assert_refused(site, query, cause)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("with c as (copy (select 1) to '{files}/out.csv') select * from c", ONLY_READS),
        ("with c as (copy (select 1) to '{files}/note.csv') select * from c", ONLY_READS),
        ("select * from read_text('{files}/note.csv')", "cannot call read_text"),
        ("select * from '{files}/note.csv'", "cannot read"),
        ('select * from "{files}/note".csv', "cannot read"),
        ("summarize '{files}/note.csv'", "cannot read"),
        ("select * from glob('{files}/*')", "cannot call glob"),
        ("select * from query('from own_ledger.releases')", "cannot call query"),
        ("attach '{files}/out.csv' as other", ONLY_READS),
    ],
)
def test_duckdb_refuses(embedded, query, cause):
    assert_refused(embedded, query, cause)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select pg_read_file('{files}/note.csv')", "cannot call pg_read_file"),
        ("select * from pg_ls_dir('{files}')", "cannot call pg_ls_dir"),
        ("select (cast('{files}/note.csv' as text)).pg_read_file", "cannot call pg_read_file"),
        ("select lo_import('{files}/note.csv')", "cannot call lo_import"),
        ("select lo_export(lo_from_bytea(0, 'x'), '{files}/out.csv')", "cannot call lo_"),
        ("select query_to_xml('table own_raw.rows', true, true, '')", "cannot call query_to_xml"),
        ("select table_to_xml('own_raw.rows', true, true, '')", "cannot call table_to_xml"),
        ("select set_config('role', 'none', true)", "cannot call set_config"),
        ("select pg_advisory_lock(1)", "cannot call pg_advisory_lock"),
        ("select public.peek()", "cannot call peek"),
        ("table own_raw.rows", "cannot read own_raw.rows"),
        ("select * from pg_stats", "cannot read pg_catalog.pg_stats"),
        ("select * from pg_authid", "cannot read pg_catalog.pg_authid"),
    ],
)
def test_postgres_refuses(served, query, cause):
    assert_refused(served, query, cause)


@pytest.mark.parametrize(
    ("query", "row"),
    [
        ("select model, model from releases; -- twice", "dynamic_48h,dynamic_48h"),
        ("select count(*) from Own_Reporting.Releases -- all", "1"),
        ("select 'pg_read_file(own_raw.rows) :relid 1260 %s' < 'z'", "True"),
        ("select random() < 1 and now() > date '2020-01-01'", "True"),
        ("select sum(n) from generate_series(1, 3) as numbers (n)", "6"),
        ("select 1 union select rank() over (order by model) from releases", "1"),
        (
            "with recursive up (n) as (select 1 union all select n + 1 from up where n < 4)"
            " select max(n) from up",
            "4",
        ),
        (
            "select table_name from information_schema.columns"
            " where table_name = 'wards' and column_name = 'ward_key'"
            " and table_schema = 'own_reporting'",
            "wards",
        ),
    ],
)
def test_ordinary_queries_run(site, query, row):
    outcome = site.cli("sql", "--csv", query)
    assert outcome.out.splitlines()[1:] == [row], outcome.err
