"""What the YAML beside the models declares: unit tests, grains and descriptions."""

import json

import pytest
import yaml

from orchestration.transform.dbt import DbtProject
from orchestration.transform.project import PACKAGE_FOLDER
from orchestration.warehouse import connect
from tests.sql.marts.recipes import published

COMMENTS = {
    "duckdb": "select table_name, column_name, comment from duckdb_columns()"
    " where schema_name = 'marts'",
    "postgres": "select table_name, column_name,"
    " col_description(cast('marts.' || table_name as regclass), ordinal_position) as comment"
    " from information_schema.columns where table_schema = 'marts'",
}


@pytest.fixture(scope="module")
def site(sites):
    return sites.copy(published).site


@pytest.fixture(scope="module")
def manifest(site):
    return json.loads(DbtProject(site).manifest_file().read_text(encoding="utf-8"))


@pytest.fixture
def warehouse(site):
    with connect(site) as warehouse:
        yield warehouse


@pytest.fixture
def dbt(site, warehouse):
    return lambda *arguments, **given: DbtProject(site).run(warehouse, list(arguments), given)


def comments(warehouse, engine):
    rows = warehouse.execute(COMMENTS[engine])
    return {(row["table_name"], row["column_name"]): row["comment"] for row in rows}


def test_unit_tests_pass(dbt, manifest):
    results = dbt("test", "--select", "test_type:unit")
    assert not "\n".join(
        f"{each.name}: {each.message}" for each in results if each.status != "pass"
    )
    assert len(results) == len(manifest["unit_tests"]) > 0


def test_every_model_of_every_source_states_its_grain():
    folder = PACKAGE_FOLDER / "models"
    documents = [yaml.safe_load(path.read_bytes()) for path in folder.rglob("*.yml")]
    models = [model for document in documents for model in document.get("models", [])]
    stated = {model["name"] for model in models if "one row" in model["description"].lower()}
    assert {path.stem for path in folder.rglob("*.sql")} == stated


def test_every_mart_column_is_described_in_the_database(warehouse, engine):
    found = comments(warehouse, engine)
    assert "µmol/L" in found["landmark_features", "creatinine_latest"]
    assert [column for column, comment in found.items() if not comment] == []


def test_a_daily_build_leaves_comments_alone(dbt, warehouse, engine):
    warehouse.execute("comment on column {marts}.lab_trajectories.day is 'untouched'")
    [result] = dbt("run", "--select", "lab_trajectories", published_load_id=1)
    assert result.status == "success"
    assert comments(warehouse, engine)["lab_trajectories", "day"] == "untouched"


def test_a_duplicate_fails_the_grain_test(dbt, warehouse):
    warehouse.execute("insert into {marts}.inpatients select * from {marts}.inpatients")
    results = dbt("test", "--select", "inpatients", "--indirect-selection", "cautious")
    assert [result.status for result in results] == ["fail"]


def test_a_column_test_reads_only_the_run_s_patients(dbt, warehouse):
    warehouse.execute("update {marts}.admission_features set aki_stage = 4")
    warehouse.execute("delete from {staging}.scope_patients")
    selection = ["test", "--select", "accepted_values_admission_features_aki_stage*"]
    statuses = [
        result.status
        for variables in ({"published_load_id": 1}, {})
        for result in dbt(*selection, **variables)
    ]
    assert statuses == ["pass", "fail"]
