"""Great Expectations on the feature rows: wardcast's suites, and a site's own."""

import json
import logging
import re

import great_expectations as gx
import pytest
from great_expectations.expectations.row_conditions import Column

from orchestration.core.errors import BlockedError
from orchestration.steps.check import results_by_asset_check
from orchestration.steps.quality import suites, validation
from orchestration.warehouse import connect
from tests.sql.quality.days import failures, first_build, sound, third_build

LANDMARKS, ADMISSIONS = "landmark_features", "admission_features"
IDENTIFIER = r"\b[AP]\d{7}\b"


def write_suite(site, name, content):
    path = site.folder / "expectations" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def suite_of(kind, **kwargs):
    return {"expectations": [{"type": f"expect_{kind}", "kwargs": kwargs}]}


def everything_said(site, capfd, caplog):
    page = (site.folder / "data_docs/index.html").read_text(encoding="utf-8")
    stored = site.rows("select * from {ledger}.quality_results"), site.rows("select * from runs")
    return f"{page} {stored} {capfd.readouterr()} {caplog.text}"


def failed_asset_checks(site, run_id):
    with connect(site.site) as warehouse:
        results = results_by_asset_check(warehouse, run_id)
    return {check[:2] for check, own in results.items() if not all(each.passed for each in own)}


def test_impossible_rows_are_counted_across_batches_and_block_the_run(
    sites, monkeypatch, capfd, caplog
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(validation, "BATCH_ADMISSIONS", 150)
    site = sites.copy(first_build)
    with connect(site.site) as warehouse:
        count = warehouse.value
        assert count("select count(*) from {marts}.admission_features") > 150
        first = "admission_id = (select min(admission_id) from {marts}.admission_features)"
        for statement in [
            "update {marts}.landmark_features set heart_rate_mean = 987.654, news2 = 20",
            "update {marts}.landmark_features set news2 = 21, crp_latest = -1,"
            " vitals_at = prediction_time + interval '1' second where kind = 'current'",
            f"update {{marts}}.admission_features set outcome = 'eloped' where {first}",
            f"insert into {{marts}}.admission_features select * from {{marts}}.{ADMISSIONS}"
            f" where {first}",
        ]:
            warehouse.execute(statement)
        rows = count("select count(*) from {marts}.landmark_features")
        current = count("select count(*) from {marts}.landmark_features where kind = 'current'")
    with pytest.raises(BlockedError, match="heart_rate_mean lies between 0 and 350"):
        site.run_steps(first="check")
    found = failures(site, 1)
    assert {key: row["observed"] for key, row in found.items()} == {
        ("heart_rate_mean_in_range", LANDMARKS): rows,
        ("news2_in_range", LANDMARKS): current,
        ("crp_latest_in_range", LANDMARKS): current,
        ("vitals_at_in_order", LANDMARKS): current,
        ("outcome_in_set", ADMISSIONS): 2,
        ("key_unique", ADMISSIONS): 2,
    }
    assert {(row["tool"], row["severity"]) for row in found.values()} == {
        ("great_expectations", "block")
    }
    assert not re.search(rf"987\.6|eloped|{IDENTIFIER}", everything_said(site, capfd, caplog))
    assert failed_asset_checks(site, 1) == {
        (mart, "wardcast_expectations") for mart in (LANDMARKS, ADMISSIONS)
    }


def test_a_sites_suite_warns_or_blocks_by_severity_and_shows_only_counts(sites, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    site, expect = sites.copy(first_build), gx.expectations
    with connect(site.site) as warehouse:
        ages = warehouse.read("select age, male from {marts}.admission_features").to_pandas()

    def named(name, severity="warning"):
        return {"meta": {"name": name}, "severity": severity}

    between, young = expect.ExpectColumnValuesToBeBetween, {"column": "age", "max_value": 70}
    suite = gx.ExpectationSuite(
        "ours",
        [
            between(**young, **named("young")),
            between(**young, mostly=0.9, **named("mostly_young", "info")),
            between(**young, mostly=0.1, **named("some_young", "critical")),
            between(**young, row_condition=Column("male") == 1, **named("young_men")),
            expect.ExpectColumnDistinctValuesToBeInSet(
                column="patient_id", value_set=["none"], **named("known")
            ),
            # Each of these raises, and the first quotes an id in its error.
            expect.ExpectColumnMeanToBeBetween(column="patient_id", min_value=0, **named("mean")),
            between(**young, row_condition=Column("sex") == 1, **named("sex")),
            expect.UnexpectedRowsExpectation(
                unexpected_rows_query="select * from {batch}", **named("query")
            ),
        ],
    )
    write_suite(site, f"{ADMISSIONS}/ours.json", suite.to_json_dict())
    nulls = write_suite(
        site,
        f"{LANDMARKS}/ours.json",
        suite_of("column_values_to_not_be_null", column="il6_latest"),
    )
    with pytest.raises(BlockedError, match=f"fails expectation 1 of expectations/{LANDMARKS}/ours"):
        site.run_steps(first="check")
    blocking = failures(site, 1)["ours.expect_column_values_to_not_be_null_1", LANDMARKS]
    assert blocking["severity"] == "block"

    nulls.unlink()
    site.run_steps(first="check")
    found, old = failures(site, 1), ages["age"] > 70
    assert {name: row["observed"] for (name, _), row in found.items()} == {
        "ours.young": old.sum(),
        "ours.mostly_young": pytest.approx(100 * old.mean()),
        "ours.young_men": (old & (ages["male"] == 1)).sum(),
        "ours.known": 1,
        **dict.fromkeys(["ours.mean", "ours.sex", "ours.query"]),
    }
    assert {row["severity"] for row in found.values()} == {"warn"}
    assert "could not evaluate expectation 7 of" in found["ours.sex", ADMISSIONS]["message"]
    assert site.value("select passed from quality_results where check_name = 'ours.some_young'")
    assert not re.search(IDENTIFIER, everything_said(site, capfd, caplog))
    assert failed_asset_checks(site, 1) == {(ADMISSIONS, "site_expectations")}


def test_a_later_run_validates_only_the_rows_that_it_built(sites):
    site = sites.copy(third_build)
    write_suite(site, f"{ADMISSIONS}/all.json", suite_of("column_values_to_be_null", column="age"))
    with pytest.raises(BlockedError):
        site.run_steps(first="check")
    built = failures(site, 3)["all.expect_column_values_to_be_null_1", ADMISSIONS]["observed"]
    assert site.value("select census from runs where run_id = 3") <= built
    assert built < 0.7 * site.value("select count(*) from marts.admission_features")


def test_a_wrong_suite_blocks_the_run_and_says_why(duckdb_sites):
    site, between = duckdb_sites.copy(first_build), "column_values_to_be_between"
    right = suite_of(between, column="age", min_value=0)
    wrong = {
        f"{LANDMARKS}/a.json": ('{"expectations": [', "is not JSON"),
        f"{LANDMARKS}/b.json": ({"expectation": []}, 'no list named "expectations"'),
        f"{LANDMARKS}/c.json": (suite_of("magic", column="age"), "expect_magic not found"),
        f"{LANDMARKS}/d.json": (suite_of(between, column="age", minimum=0), "minimum"),
        f"{LANDMARKS}/e.json": (suite_of(between, column="aeg", min_value=0), "names aeg"),
        f"{LANDMARKS}/f.json": (
            {"expectations": [right["expectations"][0] | {"severity": "block"}]},
            "Invalid severity",
        ),
        f"{LANDMARKS}/g.json": ({"expectations": ["age > 0"]}, "expectation 1 is wrong"),
        f"{LANDMARKS}/h.yml": ("expectations: []", "is not JSON"),
        "landmarks/i.json": (right, "in no mart's folder"),
        "j.json": (right, "in no mart's folder"),
    }
    for name, (content, _) in wrong.items():
        write_suite(site, name, content)
    with pytest.raises(BlockedError):
        site.run_steps(first="check")
    found = failures(site, 1)
    for name, (_, cause) in wrong.items():
        result = found[f"{name.rpartition('/')[2][0]}.suite_usable", LANDMARKS]
        assert result["message"].startswith(f"The suite expectations/{name} cannot be used: ")
        assert cause in result["message"]


def test_an_upgrade_renews_only_wardcasts_unedited_suites(duckdb_sites, monkeypatch):
    site = duckdb_sites.copy(sound)
    own = site.folder / f"expectations/{ADMISSIONS}/wardcast.json"
    document = json.loads(own.read_text())
    bounds = {each.meta["name"]: each for each in gx.ExpectationSuite(**document).expectations}
    assert bounds["first_sodium_in_range"].max_value == 260

    theirs = write_suite(site, f"{ADMISSIONS}/ours.json", "as the site left it")
    newer = document["expectations"][:2]
    monkeypatch.setitem(suites.OWN_EXPECTATIONS, ADMISSIONS, lambda columns: newer)
    assert suites.suite_files(site.site, ADMISSIONS, []) == [theirs, own]
    assert suites.read_suite(own, ADMISSIONS)["expectations"] == newer
    assert theirs.read_text() == "as the site left it"

    document["expectations"] += suite_of("column_to_exist", column="age")["expectations"]
    own.write_text(json.dumps(document))
    suites.suite_files(site.site, ADMISSIONS, [])
    assert json.loads(own.read_text()) == document
    with pytest.raises(suites.SuiteError, match="has been edited"):
        suites.read_suite(own, ADMISSIONS)
