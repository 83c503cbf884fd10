"""`wardcast dashboards` on each engine, read in Chromium. Superset is installed once for both."""

import csv
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import openpyxl
import psycopg
import pytest

from orchestration.core.errors import BlockedError
from orchestration.core.times import now
from orchestration.pages.dashboards.charts import dataset
from orchestration.pages.dashboards.database import database_of
from orchestration.pages.dashboards.definitions import read_dashboards
from orchestration.pages.dashboards.installation import installed
from orchestration.pages.reports.wording import PRIORITIES, percent
from orchestration.warehouse.base import quoted
from tests.e2e.dashboards.planted import plant_figures, rewriting
from tests.e2e.dashboards.viewer import signed_in
from tests.sites import SiteUnderTest
from tests.sql.board import story
from tests.unit.scoring.invented_releases import carm_n, carm_nb

BANNER, BOARD = "State of the data", "Inpatients, most urgent first"
DATABASE_PASSWORD = "p@ss:w/rd %20'"


def reporting_only_account(site, postgres):
    """An account that needs its password, and fails any chart that reads outside `reporting`."""
    url = site.site.settings.warehouse.url
    rules = postgres.folder / "data" / "pg_hba.conf"
    rules.write_text("host all dashboards 127.0.0.1/32 scram-sha-256\n" + rules.read_text())
    password = psycopg.sql.quote(DATABASE_PASSWORD)
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            f"create role dashboards login password {password};"
            " grant usage on schema trust_reporting to dashboards;"
            " grant select on all tables in schema trust_reporting to dashboards;"
            " select pg_reload_conf()"
        )
    return {
        "WARDCAST_DASHBOARDS_URL": url.replace("wardcast@", "dashboards@"),
        "WARDCAST_DASHBOARDS_PASSWORD": DATABASE_PASSWORD,
    }


@pytest.fixture(scope="module")
def served(engine, new_warehouse, superset_cache, tmp_path_factory, request):
    """Superset starts after Tuesday's run. Sunday's then publishes, and a later one is blocked."""
    folder = tmp_path_factory.mktemp("dashboards") / "St Mary's site"
    settings = {"demo": True, "warehouse": {"schema_prefix": "trust_"}}
    site = SiteUnderTest.create(folder, new_warehouse(), "Europe/London", **settings)
    story.deliver_the_week(site)
    site.run_steps(story.TUESDAY)
    account = {}
    if engine == "postgres":
        account = reporting_only_account(site, request.getfixturevalue("postgres"))
    wardcast = [sys.executable, "-c", "from orchestration.cli import main; main()"]
    with subprocess.Popen(
        [*wardcast, "--site", folder, "dashboards", "--port", "0"],
        env=os.environ | account | {"WARDCAST_CACHE": str(superset_cache)},
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            printed = "".join(server.stdout.readline() for _ in range(5))
            url = re.search(r"http://127\.0\.0\.1:\d+", printed)[0]
            password = (folder / "state/superset/password").read_text().strip()
            with signed_in(url, password) as viewer:
                tuesday = viewer.open("bed-manager")
            site.promote(story.DYNAMIC, story.DAY_4, carm_n(), carm_nb())
            story.record_validation(site, passed=True)
            site.run_steps(story.SUNDAY)
            with pytest.raises(BlockedError):
                site.run_steps(story.october(28, 7))
            plant_figures(site)
            yield SimpleNamespace(
                site=site,
                url=url,
                password=password,
                printed=printed,
                tuesday=tuesday,
                account=account,
            )
        finally:
            server.terminate()
    assert server.returncode == 0
    assert not (folder / "state/superset/home").exists()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))


@pytest.fixture(scope="module")
def viewer(served):
    with signed_in(served.url, served.password) as viewer:
        yield viewer


@pytest.fixture
def installation(served, superset_cache, monkeypatch):
    monkeypatch.setenv("WARDCAST_CACHE", str(superset_cache))
    return installed(served.site.site, print)


def read_whole(viewer, slug):
    """Every chart of a dashboard, which must lead with the age and state of the data."""
    charts = viewer.every_tab(slug)
    (dashboard,) = [each for each in read_dashboards() if each.slug == slug]
    assert list(charts) == [panel.title for panel in dashboard.panels if panel.kind != "note"]
    (banner,) = charts[BANNER]
    assert banner["State"].startswith("⚠ The last run was blocked")
    assert banner["Data as of"] == "Sun 26 Oct 2025, 07:00"
    days = (now() - story.SUNDAY.replace(tzinfo=None)) / timedelta(days=1)
    assert float(banner["Age"].removesuffix(" days")) == pytest.approx(days, abs=0.1)
    assert "Miscalibrated: 48-hour risk" in banner["Other warnings"]
    assert banner["Patients"].startswith("SYNTHETIC")
    return charts


def titled(charts, start):
    (rows,) = [rows for title, rows in charts.items() if title.startswith(start)]
    return rows


def cells(rows, *labels):
    return [tuple(row[label] for label in labels) for row in rows]


def queried(served, sql):
    return [tuple(map(str, row.values())) for row in served.site.rows(sql)]


def test_late_data_is_flagged_and_dated_in_local_summer_time(served):
    (banner,) = served.tuesday[BANNER]
    assert banner["State"] == "⚠ The data is out of date."
    assert cells([banner], "Data as of", "Time zone") == [
        ("Tue 21 Oct 2025, 07:00", "Europe/London")
    ]


def test_a_release_that_only_ranks_calls_nobody_low(served):
    board = served.tuesday[BOARD]
    assert "Ranked only" in {row["48-hour risk"] for row in board}
    assert not [row for row in board if re.search("Low|%", row["Priority"] + row["48-hour risk"])]
    assert served.tuesday["Whole hospital"][0]["Getting sicker"] == "0"


def test_bed_manager(served, viewer):
    charts = read_whole(viewer, "bed-manager")
    board = served.site.rows("select * from {reporting}.ward_board order by sort_order")
    assert cells(charts[BOARD], "Patient", "Ward", "Priority") == [
        (row["display_id"], row["ward_name"], PRIORITIES[row["priority"]]) for row in board
    ]
    for shown, row in zip(charts[BOARD], board, strict=True):
        for label, column in [
            ("48-hour risk", "dynamic_48h_risk"),
            ("Admission risk", "admission_risk"),
            ("Day-4 risk", "day_4_risk"),
        ]:
            has_risk = row[column] is not None and not row["end_of_life_care"]
            expected = [percent(row[column])] if has_risk else []
            assert re.findall(r"\S+%", shown[label]) == expected
        total = re.fullmatch(r"(\d+) \(2.5 h old\)", shown["NEWS2"])
        assert (total and total[1], shown["In doubt"]) == (
            row["news2_shown_text"],
            row["doubts"] or "",
        )
    risks = dict(cells(charts[BOARD], "Patient", "48-hour risk"))
    assert risks["H-A1001"] == f"High {story.risk(25):.1%}"
    assert risks["H-dying"] == "End of life"
    assert risks["H-child"] == "Does not apply"
    assert risks["H-no_urea"] == "Data missing"

    assert charts["Whole hospital"] == [
        {
            "Inpatients": "18",
            "Free beds now": "16 on listed wards",
            "Inpatients in 24 h (80% range)": "20 (16–23)",
            "High priority": "2 (2 not known)",
            "Getting sicker": "1 (2 not known)",
            "In doubt": "3",
            "No 48-hour risk": "3",
            "For discharge review": "{} (+{} unranked)".format(
                *(
                    sum(row["review_status"] == kind for row in board)
                    for kind in ("ranked", "unranked")
                )
            ),
        }
    ]
    labels = [
        "Ward",
        "Inpatients",
        "48 h high",
        "48 h raised",
        "48 h low",
        "Unscored",
        "End of life",
    ]
    assert sorted(cells(charts["Wards now"], *labels)) == sorted(
        queried(
            served,
            "select ward_name, occupied, risk_high, risk_raised, risk_low, unscored, end_of_life"
            " from {reporting}.ward_summary where is_shown",
        )
    )
    assert dict(cells(charts["Wards now"], "Ward", "Free beds"))[story.SCRIPT] == "Over by 1"
    assert dict(cells(charts["Wards now"], "Ward", "High priority"))["(no ward)"] == "Not known"
    labels = ["Ward", "Inpatients expected", "80% range", "Chance of too few beds"]
    assert cells(charts["Bed forecast"], *labels) == [
        ("Whole hospital", "19.6", "16 to 23", "Possible: 12%"),
        (story.SCRIPT, "N/A", "No forecast: too few days", "N/A"),
    ]
    review = cells(titled(charts, "Stable patients"), "Rank", "Patient", "Cautions")
    assert review and review == queried(
        served,
        "select rank, display_id, coalesce('⚠ ' || cautions, 'None in what was checked')"
        " from {reporting}.discharge_review order by rank",
    )


def test_a_suspension_shows_when_a_page_is_next_loaded(served, viewer):
    assert served.site.cli("suspend", "dynamic_48h", "--reason", "Under review").status == 0
    try:
        charts = viewer.open("bed-manager")
        assert "taken down" in charts[BANNER][0]["State"]
        assert not [row for row in charts[BOARD] if "%" in row["48-hour risk"]]
        assert charts["Whole hospital"][0]["Getting sicker"] == "Not known"
        assert not titled(viewer.open("patient-history"), "48-hour risk of death")
    finally:
        assert served.site.cli("resume").status == 0


def test_ward_names_stay_text_in_the_filter_and_in_downloads(viewer):
    beds = dict(cells(viewer.open("bed-manager")[BOARD], "Patient", "Bed"))
    assert "<img" in beds["H-fit"]
    text = viewer.download(BOARD, "Export to .CSV").decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {story.SCRIPT, "'=1+1"} <= {row["Ward"] for row in rows}
    assert set(cells(rows, "Data as of", "Data")) == {("2025-10-26 07:00:00", "synthetic")}
    viewer.open("bed-manager")
    sheet = openpyxl.load_workbook(io.BytesIO(viewer.download(BOARD, "Export to Excel"))).active
    kinds = {cell.value: cell.data_type for row in sheet for cell in row}
    assert (kinds[story.SCRIPT], kinds["'=1+1"]) == ("s", "s")
    assert "f" not in kinds.values()

    viewer.choose("Ward", story.SCRIPT)
    assert cells(viewer.apply_filters()[BOARD], "Patient") == [
        ("H-news2_high",),
        ("H-risk_raised",),
    ]


def test_patient_history(served, viewer):
    charts = read_whole(viewer, "patient-history")
    assert cells(charts["This stay"], "Patient", "Admitted") == [
        ("H-A1001", "Mon 20 Oct 2025, 04:00")
    ]
    results = dict(cells(titled(charts, "Each model now"), "Model", "Result"))
    assert (len(results), results["48-hour risk"]) == (6, f"{story.risk(25):.1%}")
    risks = served.site.rows(
        "select distinct prediction_time, risk from {reporting}.scores"
        " where admission_id = 'A1001' and model = 'dynamic_48h' order by prediction_time"
    )
    line = viewer.line("48-hour risk")
    assert line[0] is None
    assert line == pytest.approx([row["risk"] for row in risks])
    inputs = cells(titled(charts, "What each"), "Model", "Input", "Value")
    assert {("48-hour risk", "urea", "25 mmol/L"), ("Day-4 risk", "age", "61 years")} <= set(inputs)
    assert len(titled(charts, "Every score")) == served.site.value(
        "select count(*) from {reporting}.score_history where admission_id = 'A1001'"
    )

    viewer.choose("Patient", "H-died_later")
    viewer.page.locator(".ant-select-selection-item", has_text=re.compile("^died_later")).wait_for()
    charts = viewer.apply_filters()
    assert cells(charts["This stay"], "Patient", "Now") == [("H-died_later", "Died")]
    assert set(cells(titled(charts, "Every score"), "Admission")) == {("died_later",)}


def test_model_performance(viewer):
    charts = read_whole(viewer, "model-performance")
    assert cells(titled(charts, "Calibration"), "Risk", "State", "Deaths", "Expected") == [
        ("48-hour risk", "⚠ Miscalibrated", "65", "40.0")
    ]
    assert cells(titled(charts, "By month"), "Month", "Observed over expected", "AUROC") == [
        ("Oct 2025", "2.20 (0.70 to 2.90)", "0.85 (0.80 to 0.90)"),
        ("Sep 2025", "1.05 (0.70 to 2.90)", "0.85 (0.80 to 0.90)"),
    ]
    assert viewer.line("Observed") == [21, 44]
    assert cells(titled(charts, "Each input"), "Input", "Mean", "Drift") == [
        ("urea (mmol/L)", "8.00", "⚠ Drifted"),
        ("urea (mmol/L)", "6.00", "No baseline"),
    ]
    releases = cells(titled(charts, "Releases"), "Model", "Release", "In use")
    assert releases[0] == ("48-hour risk", story.DYNAMIC.release_id, "Yes")
    assert cells(titled(charts, "Backtest"), "Error", "Gain over the better") == [("3.00", "25.0%")]


def test_data_quality(served, viewer):
    charts = read_whole(viewer, "data-quality")
    checks = served.site.rows("select * from {reporting}.quality_results where run_id = 3")
    failed = [check["message"] for check in checks if not check["passed"]]
    assert cells(charts["The last run to end"], "Last run", "Checks made", "Checks failed") == [
        ("blocked", str(len(checks)), str(len(failed)))
    ]
    shown = titled(charts, "Checks of")
    assert shown[0]["Result"] == "■ Blocked the run"
    assert sorted(row["Message"] for row in shown[: len(failed)]) == sorted(failed)
    assert cells(charts["Runs, newest first"], "Status") == [("blocked",), *[("published",)] * 2]
    unscored = cells(titled(charts, "Why inpatients"), "Model", "Inpatients")
    assert sum(int(count) for model, count in unscored if model == "NEWS2") == served.site.value(
        "select count(*) from {reporting}.ward_board where news2_points is null"
    )
    accounted = sum(int(row["Rows"].replace(",", "")) for row in titled(charts, "What became"))
    assert accounted == served.site.value("select sum(rows_read) from {reporting}.runs")


def test_the_account_can_only_view(served, viewer):
    query = {"database_id": 1, "sql": "select 1"}
    assert viewer.post("/api/v1/sqllab/execute/", query).status == 403
    assert viewer.post("/api/v1/database/", {"database_name": "another"}).status == 403
    assert viewer.post("/api/v1/dataset/", {"database": 1, "table_name": "runs"}).status == 403
    assert viewer.post("/api/v1/dashboard/", {"dashboard_title": "Mine"}).status == 403
    sql = "(select max(patient_id) from trust_marts.admission_features)"
    column = {"expressionType": "SQL", "sqlExpression": sql, "label": "other"}
    request = {"datasource": {"id": 1, "type": "table"}, "queries": [{"columns": [column]}]}
    assert "sub-queries" in viewer.post("/api/v1/chart/data", request).text()

    stranger = viewer.page.context.browser.new_context()
    assert stranger.request.get(f"{served.url}/api/v1/dataset/").status == 401
    stranger.close()


def test_the_connection_can_neither_write_nor_read_other_files(
    served, installation, engine, tmp_path
):
    site = served.site.site
    database = database_of(site, None)
    if engine == "postgres":
        with (
            psycopg.connect(site.settings.warehouse.url, **database.connect_args) as connection,
            pytest.raises(psycopg.errors.ReadOnlySqlTransaction),
        ):
            connection.execute("create table trust_reporting.notes (note text)")
        return
    script = (
        "import sys, sqlalchemy, superset.config as config;"
        "url, options = config.DB_CONNECTION_MUTATOR(sqlalchemy.engine.make_url(sys.argv[1]), {});"
        "sqlalchemy.create_engine(url, **options).execute(sys.argv[2])"
    )
    sql = f"select content from read_text({quoted(site.folder / 'wardcast.toml')})"
    ended = subprocess.run(
        [installation.python, "-c", script, database.url, sql],
        env=installation.variables(tmp_path),
        capture_output=True,
        text=True,
    )
    assert "file system operations are disabled" in ended.stderr


def test_secrets_and_patients_stay_out_of_the_output(served, viewer):
    # The database refuses this filter, and Superset logs the query.
    query = {"columns": ["State"], "extras": {"where": "no_such_column = 'H-A1001'"}}
    request = {"datasource": {"id": 1, "type": "table"}, "queries": [query]}
    assert "no_such_column" in viewer.post("/api/v1/chart/data", request).text()
    folder = served.site.site.state_folder / "superset"
    output = served.printed + (folder / "superset.log").read_text()
    assert not [text for text in (served.password, DATABASE_PASSWORD, "A1001") if text in output]
    assert [path.stat().st_mode & 0o077 for path in (folder, folder / "password")] == [0, 0]


def test_a_second_server_for_the_site_is_refused(served):
    outcome = served.site.cli("dashboards", "--port", "0")
    assert (outcome.status, "already being served" in outcome.err) == (1, True)


def test_the_export_imports_into_a_stock_superset(served, installation, tmp_path, monkeypatch):
    for name, value in served.account.items():
        monkeypatch.setenv(name, value)
    bundle = tmp_path / "dashboards.zip"
    assert served.site.cli("dashboards", "--export", bundle).status == 0
    with ZipFile(bundle) as files:
        assert b"p@ss" not in b"".join(map(files.read, files.namelist())).replace(b"%40", b"@")

    shutil.copy(installation.empty_metadata, tmp_path)
    variables = installation.variables(tmp_path)
    del variables["SUPERSET_CONFIG_PATH"], variables["PYTHONPATH"]
    script = Path(__file__).with_name("other_superset.py")
    password = served.account.get("WARDCAST_DASHBOARDS_PASSWORD", "").replace("%", "%25")
    ended = subprocess.run(
        [installation.python, script, bundle, password],
        env=variables,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stderr[-3000:]
    held = json.loads(ended.stdout.splitlines()[-1])
    assert set(held) == {"Bed manager", "Patient history", "Model performance", "Data quality"}
    assert len(held["Bed manager"][BOARD]) == 18
    assert {point["NEWS2"] for point in held["Patient history"]["NEWS2"]} == {None}


def test_fresh_data_from_a_published_run_has_no_warning(served, postgres, tmp_path):
    site = served.site.copy(tmp_path / "site", postgres)
    with rewriting(site) as warehouse:
        warehouse.execute("delete from {ledger}.run_ends where status = 'blocked'")
        warehouse.execute("update {ledger}.run_ends set as_of = :at", at=now() - timedelta(hours=2))
    banner = site.row(dataset(read_dashboards()[0].panels[0])["sql"])
    assert (banner["State"], banner["Age"]) == ("Up to date", "2.0 hours")
