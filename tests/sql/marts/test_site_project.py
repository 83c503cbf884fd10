"""A site's own dbt files, and dbt by hand."""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import pytest

from orchestration.core.errors import BlockedError, ConfigurationError, OutOfTurnError
from orchestration.ledger.runs import marts_are_published
from orchestration.steps.access import lock_site
from orchestration.steps.manual_build import build_models
from orchestration.transform import project
from orchestration.transform.dbt import DbtProject
from orchestration.warehouse import connect
from tests.sql.marts.cases.case import NOW, at, case, deliver, obs, vitals
from tests.sql.marts.recipes import corrected, published

POTASSIUM = "select potassium_latest from {marts}.landmark_features where kind = 'current'"
OWN_FILES = {
    "seeds/limits.csv": "potassium\n5\n",
    "macros/above.sql": "{% macro above(a, b) %}{{ a }} > {{ b }}{% endmacro %}",
    "models/marts/kidney_list.sql": """\ufeff
        select patient_id as mrn, {{ above('potassium_latest', 'limits.potassium') }} as is_high
        from {{ ref('landmark_features') }} cross join {{ ref('limits') }} as limits
        where kind = 'current'""",
    "models/schema.yml": """
        models:
          - name: kidney_list
            columns:
              - {name: is_high, data_tests: [accepted_values: {arguments: {values: [false]}}]}""",
    "models/point_of_care.sql": f"""
        select 'second' as patient_id, 'lactate' as code, 2.5 as value, 'mmol/L' as unit,
            timestamp '{at(-1)}' as observed_at""",
    "models/site__observations.sql": """
        {{ config(meta={'incremental_sql': true}) }}
        {{ source_rows('observations', code="replace(code, 'K+', 'potassium')") }}
        union all
        {{ added_rows(
            'observations', ref('point_of_care'),
            ['patient_id', 'code', 'value', 'unit', 'observed_at']
        ) }}""",
}


def put(site, files):
    for name, text in files.items():
        (site.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (site.folder / name).write_text(text, encoding="utf-8")


def query(site, sql):
    """Read the warehouse itself, which readers of a DuckDB site do not see."""
    with connect(site.site) as warehouse:
        return [tuple(row.values()) for row in warehouse.execute(sql)]


def rebuilt_everyone(site):
    return query(site, "select rebuilds_everyone from {ledger}.run_starts order by run_id")[-1][0]


def has_published_marts(site):
    with connect(site.site) as warehouse:
        return marts_are_published(warehouse)


def extended(sites):
    site = sites.new()
    put(site, OWN_FILES)
    potassium = obs("K+", 4.5, unit="mmol/L")
    deliver(site, [case("MRN-4711", vitals(), potassium), case("second", vitals(), potassium)])
    site.run(NOW)
    return site


def test_a_build_by_hand_changes_no_result(sites):
    site = sites.copy(published)
    queries = [
        "select * from {marts}.landmark_features order by kind, prediction_time",
        "select * from {marts}.row_counts order by table_name, disposition, reason",
        "select * from {reporting}.scores order by model, kind, prediction_time",
    ]
    before = [query(site, sql) for sql in queries]
    versions = "select value from {staging}.stg_observations where concept = 'potassium' order by 1"
    selection = ["stg_observation_versions", "stg_observation_revisions", "stg_observations"]
    assert site.cli("dbt", "build", "--select", *selection, "landmark_features").status == 0
    assert query(site, versions) == [(4.1,), (6.8,)]
    assert query(site, POTASSIUM) == [(4.1,)]

    # Staging holds only the last run's patients, so a partial refresh can lose the others.
    query(site, "delete from {staging}.int_points")
    assert site.cli("dbt", "run", "--select", "landmark_features", "--full-refresh").status == 0
    assert query(site, POTASSIUM) == []
    refusal = site.cli("fit", "dynamic_48h")
    assert (refusal.status, "`wardcast run` first" in refusal.err) == (1, True)
    site.run_steps(NOW)
    assert [query(site, sql) for sql in queries] == before
    assert has_published_marts(site)


def test_a_run_cannot_publish_marts_that_changed_after_its_checks(sites):
    site = sites.copy(corrected)
    build_models(site.site, ["inpatients"])
    with pytest.raises(OutOfTurnError, match="build step"):
        site.run_steps(first="publish")


def test_a_build_waits_for_other_writers(duckdb_sites):
    site = duckdb_sites.copy(published)
    lock = lock_site(site.site)
    outcome = site.cli("dbt", "build")
    lock.close()
    assert (outcome.status, "Another wardcast command" in outcome.err) == (1, True)
    assert has_published_marts(site)


def test_the_catalogue_is_whole_and_the_profile_has_no_password(sites, monkeypatch):
    site = sites.copy(published)
    monkeypatch.setenv("WARDCAST_WAREHOUSE_PASSWORD", "open sesame")
    assert site.cli("dbt", "docs", "generate").status == 0
    manifest, catalogue = (
        json.loads((site.folder / f"target/{name}.json").read_bytes())
        for name in ("manifest", "catalog")
    )
    built = {
        id
        for id, node in manifest["nodes"].items()
        if node["config"]["materialized"] not in ("ephemeral", "test")
    }
    assert catalogue["nodes"].keys() == built
    assert catalogue["sources"].keys() == manifest["sources"].keys()
    assert manifest["metadata"]["send_anonymous_usage_stats"] is False
    assert "sesame" not in (site.folder / "profiles.yml").read_text()
    assert has_published_marts(site)


def test_docs_are_served_on_loopback(duckdb_sites):
    site = duckdb_sites.copy(published)
    put(site, {"target/catalog.json": "{}"})
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = ["--site", site.folder, "dbt", "docs", "serve", "--no-browser", "--port", str(port)]
    main = "from orchestration.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", main, *command]) as server:
        page = None
        while page is None and server.poll() is None:
            try:
                page = urllib.request.urlopen(f"http://127.0.0.1:{port}/catalog.json").read()
            except OSError:
                time.sleep(0.2)
        server.terminate()
    assert page == b"{}"


def test_plain_dbt_reads_a_moved_site_and_cannot_build_it(duckdb_sites, tmp_path):
    site = duckdb_sites.copy(published)
    folder = shutil.move(site.folder, tmp_path / "moved")
    main = "from dbt.cli.main import cli; cli()"
    # The test of `inpatients` passes only if the profile leads to the warehouse.
    arguments = ["build", "--select", "ward_beds", "inpatients,resource_type:test"]
    done = subprocess.run(
        [sys.executable, "-c", main, *arguments], cwd=folder, capture_output=True, text=True
    )
    assert "Build this project with `wardcast dbt`" in done.stdout
    assert "PASS=1 WARN=0 ERROR=1" in done.stdout


def test_the_project_is_made_again_from_the_package(duckdb_sites):
    site = duckdb_sites.copy(published)
    (site.folder / "dbt_project.yml").unlink()
    copies = site.folder / "state/dbt_project/models"
    (copies / "left_by_an_older_version.sql").write_text("select 1")
    (copies / "marts/ward_beds.sql").write_text("{{ broken")
    put(site, {"analyses/a.sql": "{{ broken", "functions/a.sql": "{{ broken"})
    assert site.cli("dbt", "ls", "--select", "ward_beds").status == 0
    assert not (copies / "left_by_an_older_version.sql").exists()


def test_a_file_that_is_saved_during_a_run_stays_as_saved(duckdb_sites):
    site = duckdb_sites.new()
    put(site, {"models/saved.sql": "select 1", "models/deleted.sql": "select 1"})
    files = project.own_files(site.site)
    put(site, {"models/saved.sql": "select 2"})
    (site.folder / "models/deleted.sql").unlink()
    project.refresh(site.site, site.site.folder, files)
    assert [path.read_text() for path in site.folder.glob("models/*")] == ["select 2"]


@pytest.mark.parametrize(
    "arguments", ["", "clean", "docs", "docs serve", "ls --target x", "build --no-such-option"]
)
def test_wrong_usage(duckdb_sites, arguments):
    site = duckdb_sites.copy(published)
    assert site.cli("dbt", *arguments.split()).status == 2
    assert has_published_marts(site)


def test_own_models_feed_the_input_and_read_the_marts(sites):
    site = sites.shared(extended)
    features = "select patient_id, potassium_latest, lactate_latest from {marts}.landmark_features"
    assert set(query(site, features + " where kind = 'current'")) == {
        ("MRN-4711", 4.5, None),
        ("second", 4.5, 2.5),
    }
    assert site.value("select count(*) from marts.kidney_list where not is_high") == 2
    nodes = DbtProject(site.site).own_nodes.values()
    assert {
        node["name"]: project.group_of(node) for node in nodes if node["resource_type"] == "model"
    } == (dict.fromkeys(["kidney_list", "point_of_care", "site__observations"], "site"))


def test_a_downstream_change_rebuilds_nobody_and_a_failed_test_blocks(duckdb_sites):
    site = duckdb_sites.copy(extended)
    assert site.cli("dbt", "build", "--select", "limits+").status == 0
    assert has_published_marts(site)
    changed = OWN_FILES["models/marts/kidney_list.sql"] + " and age is distinct from 200"
    put(site, {"seeds/limits.csv": "potassium\n4\n", "models/marts/kidney_list.sql": changed})
    with pytest.raises(
        BlockedError, match=r"kidney_list_is_high.*own, from models/schema"
    ) as error:
        site.run_steps(NOW)
    assert "fault in wardcast" not in str(error.value)
    assert not rebuilt_everyone(site)
    assert site.cli("dbt", "test", "--select", "kidney_list").status == 1


def test_an_upstream_change_rebuilds_everyone(duckdb_sites):
    site = duckdb_sites.copy(extended)
    name = "models/point_of_care.sql"
    put(site, {name: OWN_FILES[name].replace("2.5", "cast('MRN-' || 4711 as integer)")})
    outcome = site.cli("run", "--as-of", NOW)
    assert (outcome.status, "4711" in outcome.err + outcome.out) == (1, False)
    assert rebuilt_everyone(site)


def test_forget_and_backup_reach_the_site_s_own_tables_and_files(sites, tmp_path):
    site = sites.copy(extended)
    assert site.cli("forget", "MRN-4711", "--yes", "--even-if-inpatient").status == 0
    assert ("MRN-4711",) not in query(site, "select mrn from {marts}.kidney_list")
    assert "MRN-4711" not in site.cli("sql", "select * from marts.kidney_list").out
    if sites.engine == "duckdb":
        assert site.cli("backup", tmp_path / "backup").status == 0
        assert all((tmp_path / "backup" / name).exists() for name in OWN_FILES)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("models/a.sql", "select pace from {{ ref('census') }}", r'a.sql names a column.*"pace"'),
        ("models/a.yml", "models: [{name: cencus}]", r"a.yml needs mending.*cencus"),
        ("models/a.sql", "{{ config(schema='ledger') }} select 1", "must be staging or marts"),
        ("snapshots/a.sql", "", "cannot have dbt snapshots"),
        ("packages.yml", "", "or packages"),
        ("profiles.yml", "mine: {}", "Move yours"),
    ],
    ids=["column", "model in YAML", "schema", "snapshot", "package", "own profile"],
)
def test_a_mistake_is_named(duckdb_sites, name, text, message):
    site = duckdb_sites.copy(published)
    put(site, {name: text})
    with pytest.raises(ConfigurationError, match=message):
        build_models(site.site, ["a"])


def test_a_mart_must_keep_its_contract(sites):
    site = sites.copy(published)
    with connect(site.site) as warehouse:
        warehouse.execute("alter table {staging}.stg_wards drop column ward")
        warehouse.execute("alter table {staging}.stg_wards add column ward integer")
        [result] = DbtProject(site.site).run(warehouse, ["run", "--select", "ward_beds"], {})
    assert "enforced contract" in result.message
