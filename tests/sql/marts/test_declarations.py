"""What the YAML beside the models declares: unit tests, grains and descriptions."""

import json

import pytest

from orchestration.transform.dbt import DbtProject
from orchestration.warehouse import connect
from tests.sites import SiteUnderTest
from tests.sql.marts.cases.case import NOW, case, deliver, vitals

COMMENTS = {
    "duckdb": "select table_name, column_name, comment from duckdb_columns()"
    " where schema_name = 'marts'",
    "postgres": "select table_name, column_name,"
    " col_description(cast('marts.' || table_name as regclass), ordinal_position) as comment"
    " from information_schema.columns where table_schema = 'marts'",
}


@pytest.fixture(scope="module")
def site(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("site"), new_warehouse())
    deliver(site, [case("only patient", vitals())])
    site.run(NOW)
    return site.site


@pytest.fixture(scope="module")
def manifest(site):
    return json.loads(DbtProject(site).manifest_file().read_text(encoding="utf-8"))


@pytest.fixture
def warehouse(site):
    with connect(site) as warehouse:
        yield warehouse


def dbt(warehouse, *arguments, **variables):
    return DbtProject(warehouse._site).run(warehouse, list(arguments), variables)


def comments(warehouse, engine):
    rows = warehouse.execute(COMMENTS[engine])
    return {(row["table_name"], row["column_name"]): row["comment"] for row in rows}


def test_unit_tests_pass(warehouse, manifest):
    results = dbt(warehouse, "test", "--select", "test_type:unit")
    assert not "\n".join(
        f"{each.name}: {each.message}" for each in results if each.status != "pass"
    )
    assert len(results) == len(manifest["unit_tests"]) > 0


def test_every_model_states_its_grain(manifest):
    models = [node for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    assert [node["name"] for node in models if "one row" not in node["description"].lower()] == []


def test_every_mart_column_is_described_in_the_database(warehouse, engine):
    found = comments(warehouse, engine)
    assert "µmol/L" in found["landmark_features", "creatinine_latest"]
    assert [column for column, comment in found.items() if not comment] == []


def test_a_daily_build_leaves_comments_alone(warehouse, engine):
    warehouse.execute("comment on column {marts}.lab_trajectories.day is 'untouched'")
    [result] = dbt(warehouse, "run", "--select", "lab_trajectories", published_load_id=1)
    assert result.status == "success"
    assert comments(warehouse, engine)["lab_trajectories", "day"] == "untouched"


def test_a_duplicate_fails_the_grain_test(warehouse):
    warehouse.execute("insert into {marts}.inpatients select * from {marts}.inpatients")
    results = dbt(warehouse, "test", "--select", "inpatients", "--indirect-selection", "cautious")
    assert [result.status for result in results] == ["fail"]
