import re
from pathlib import Path

import pytest

from orchestration.ingest.contract import CONTRACT
from orchestration.ingest.load import load_input
from orchestration.ingest.sources.mimic_iv import MIMIC_IV
from orchestration.ledger.schema import migrate
from orchestration.transform.dbt import DbtProject
from orchestration.transform.project import PACKAGE_FOLDER
from orchestration.warehouse import connect
from tests.unit.ingest.folders import new_site, put

MODELS = Path("models/sources/mimic_iv")


@pytest.fixture(scope="module")
def built(tmp_path_factory, new_warehouse):
    """The source's models, over one line of each table that cannot be split."""
    site = new_site(tmp_path_factory.mktemp("mimic"), {"url": new_warehouse()}, source="mimic-iv")
    for table in MIMIC_IV.tables:
        put(site, f"{table.name}.csv", ",".join(table.required) + "\nbroken\n")
    with connect(site) as warehouse:
        migrate(site, warehouse)
        load_input(site, warehouse, 1, lambda _: None)
        selection = ["--select", "+sources.mimic_iv", "--indirect-selection", "cautious"]
        yield warehouse, DbtProject(site).run(warehouse, ["build", *selection], {})


def test_unit_tests_pass(built):
    _, results = built
    declared = (PACKAGE_FOLDER / MODELS / "unit_tests.yml").read_text(encoding="utf-8")
    failures = [f"{r.name}: {r.message}" for r in results if r.status not in ("success", "pass")]
    assert not failures, "\n".join(failures)
    assert {each.name for each in results} >= set(re.findall(r"- name: (\w+)", declared))


def test_models_have_the_contracts_columns_and_pass_faults_on(built):
    warehouse, _ = built
    faults = {}
    for table in CONTRACT:
        rows = warehouse.read(f"select * from {{staging}}.mimic_iv__{table.name}")
        assert rows.column_names == [
            *table.columns,
            *("_load_id", "_file_id", "_line", "_fault", "_unused"),
        ]
        assert {str(rows[column].type) for column in table.columns} == {"string"}
        for row in rows.to_pylist():
            assert (row[table.owner], row["_fault"], row["_unused"]) == (
                "",
                "wrong_number_of_columns",
                None,
            )
        faults[table.name] = len(rows)
    assert faults == {
        "patients": 1,
        "admissions": 2,
        "observations": 6,
        "ward_stays": 1,
        "diagnoses": 1,
        "medications": 3,
        "interventions": 1,
        "wards": 0,
    }
