"""`wardcast dashboards` on each engine, read in Chromium. Superset is installed once for both."""

import csv
import io
import re
import subprocess
from datetime import timedelta
from urllib.request import urlopen
from zipfile import ZipFile

import openpyxl
import psycopg
import pytest

from orchestration.core.errors import BlockedError
from orchestration.core.times import now
from orchestration.pages.dashboards.database import database_of
from orchestration.pages.dashboards.datasets import dataset
from orchestration.pages.dashboards.definitions import read_dashboards
from orchestration.pages.dashboards.installation import installed
from orchestration.pages.reports.wording import PRIORITIES, percent
from orchestration.steps.access import writing
from orchestration.warehouse.base import quoted
from tests.e2e.dashboards.serving import serving, stock_superset
from tests.e2e.dashboards.viewer import JOINER, cells, signed_in, titled
from tests.sites import SiteUnderTest
from tests.sql.board import story
from tests.unit.scoring.invented_releases import carm_n, carm_nb

BANNER, BOARD = "State of the data", "Inpatients, most urgent first"
WARDS, STAY_RISKS = "Wards, in order of pressure", "Their risks of death in this stay"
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
    with serving(site, superset_cache, account) as served:
        with signed_in(served.url, served.password) as viewer:
            served.tuesday = viewer.open("bed-manager") | viewer.tab("Patients")
        site.promote(story.DYNAMIC, story.DAY_4, carm_n(), carm_nb())
        story.record_validation(site, passed=True)
        site.run_steps(story.SUNDAY)
        with pytest.raises(BlockedError):
            site.run_steps(story.october(28, 7))
        served.account = account
        yield served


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
    assert banner["Patients"].startswith("SYNTHETIC")
    return charts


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
    assert served.tuesday["Each hospital"][0]["Newly worse"].startswith("0")


def test_bed_manager(served, viewer):
    charts = read_whole(viewer, "bed-manager")
    board = served.site.rows("select * from {reporting}.ward_board order by sort_order")
    newly = {True: ", newly", False: ""}
    assert cells(charts[BOARD], "Patient", "Ward", "Priority") == [
        (
            row["display_id"],
            row["ward_name"],
            PRIORITIES[row["priority"]] + newly[row["is_newly_high"]],
        )
        for row in board
    ]
    for first, second, row in zip(charts[BOARD], charts[STAY_RISKS], board, strict=True):
        shown = first | second
        for label, column in [
            ("48-hour risk", "dynamic_48h_risk"),
            ("Admission risk", "admission_risk"),
            ("Day-4 risk", "day_4_risk"),
        ]:
            has_risk = row[column] is not None and not row["end_of_life_care"]
            expected = [percent(row[column])] if has_risk else []
            assert re.findall(r"\S+%", shown[label]) == expected
        total = re.fullmatch(r"(\d+) \(04:30\)", shown["NEWS2"])
        assert (total and total[1], shown["In doubt"]) == (
            row["news2_shown_text"],
            row["doubts"] or "",
        )
    risks = dict(cells(charts[BOARD], "Patient", "48-hour risk"))
    assert risks["H-A1001"] == f"High {story.risk(25):.1%}"
    assert risks["H-dying"] == "End of life"
    assert risks["H-child"] == "Does not apply"
    assert risks["H-no_urea"] == "Data missing"

    assert "Factors: urea" in charts[BOARD][0]["Why"]
    labels = ["Hospital", "Inpatients", "Free beds now", "Free in 24 h (80% range)"]
    assert cells(charts["Each hospital"], *labels) == [
        ("General", "18", "15 on listed wards", "Not known")
    ]
    unranked = [row["Patient"] for row in charts["Not in the review"] if "Due" in row["Group"]]
    assert sorted(unranked) == ["H-child", "H-no_crp"]
    labels = [
        "Ward",
        "Inpatients",
        "48 h high",
        "48 h raised",
        "48 h low",
        "Unscored",
        "End of life",
    ]
    assert sorted(cells(charts[WARDS], *labels)) == sorted(
        queried(
            served,
            "select ward_name, occupied, risk_high, risk_raised, risk_low, unscored, end_of_life"
            " from {reporting}.ward_summary where is_shown",
        )
    )
    assert dict(cells(charts[WARDS], "Ward", "Free beds"))[story.SCRIPT] == "Over by 1"
    assert dict(cells(charts[WARDS], "Ward", "High priority"))["(no ward)"] == "Not known"
    assert all(row["80% range"].startswith("No forecast: ") for row in charts["Bed forecast"])
    review = cells(titled(charts, "Stable patients on days"), "Rank", "Patient", "Cautions")
    assert review and review == queried(
        served,
        "select rank, display_id, coalesce('⚠ ' || cautions, 'None in what was checked')"
        " from {reporting}.discharge_review order by rank",
    )


def test_a_suspension_shows_when_a_page_is_next_loaded(served, viewer):
    assert served.site.cli("suspend", "dynamic_48h", "--reason", "Under review").status == 0
    try:
        charts = viewer.open("bed-manager") | viewer.tab("Patients")
        assert "taken down" in charts[BANNER][0]["State"]
        assert not [row for row in charts[BOARD] if "%" in row["48-hour risk"]]
        assert charts["Each hospital"][0]["Newly worse"] == "Not known"
        viewer.open("patient-history")
        assert set(viewer.line("48-hour risk")) == {None}
    finally:
        assert served.site.cli("resume").status == 0


def test_ward_names_stay_text_in_the_filter_and_in_downloads(viewer):
    def board():
        viewer.open("bed-manager")
        return viewer.tab("Patients")[BOARD]

    assert dict(cells(board(), "Patient", "Bed"))["H-fit"] == '"><img src=x onerror=alert(2)>'
    assert not viewer.page.locator(".dashboard td img").count()
    text = viewer.download(BOARD, "Export to .CSV").decode("utf-8-sig").replace(JOINER, "")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert {story.SCRIPT, "'=1+1"} <= {row["Ward"] for row in rows}
    assert set(cells(rows, "Data as of", "Data")) == {("2025-10-26 07:00:00", "synthetic")}
    board()
    sheet = openpyxl.load_workbook(io.BytesIO(viewer.download(BOARD, "Export to Excel"))).active
    kinds = {cell.value: cell.data_type for row in sheet for cell in row}
    assert kinds["'=1+1"] == "s" and "f" not in kinds.values()

    viewer.choose("Ward", story.SCRIPT)
    assert cells(viewer.apply_filters()[BOARD], "Patient") == [
        ("H-news2_high",),
        ("H-risk_raised",),
    ]


def test_patient_history(served, viewer):
    charts = read_whole(viewer, "patient-history")
    assert cells(charts["This stay"], "Stay", "Admitted") == [
        ("H-A1001 (A1001)", "Mon 20 Oct 2025, 04:00")
    ]
    results = dict(cells(titled(charts, "Each model now"), "Model", "Result"))
    assert (len(results), results["48-hour risk"]) == (7, f"{story.risk(25):.1%}")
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

    # Apply is pressed at once, with no wait for anything else to follow the choice.
    viewer.tab("Course")
    viewer.choose("Stay", "H-died_later (died_later)")
    viewer.apply_filters()
    viewer.page.wait_for_load_state("networkidle")
    charts = viewer.charts() | viewer.tab("Inputs") | viewer.tab("Every score")
    assert cells(charts["This stay"], "Now") == [("Died",)]
    del charts[BANNER]
    assert {row["Stay"] for rows in charts.values() for row in rows} == {
        "H-died_later (died_later)"
    }
    assert viewer.line("NEWS2") == [0] * len(titled(charts, "Scores and vital signs"))


def test_data_quality(served, viewer):
    charts = read_whole(viewer, "data-quality")
    checks = served.site.rows("select * from {reporting}.quality_results where run_id = 3")
    failed = [check["message"] for check in checks if not check["passed"]]
    assert cells(charts["The last run to end"], "Last run", "Checks failed") == [
        ("blocked (run 3)", f"{len(failed)} of {len(checks)}")
    ]
    shown = titled(charts, "The last run's checks")
    assert shown[0]["Result"] == "■ Blocked the run"
    assert sorted(row["Message"] for row in shown[: len(failed)]) == sorted(failed)
    assert cells(charts["Runs, newest first"], "Status") == [("blocked",), *[("published",)] * 2]
    unscored = cells(titled(charts, "Why inpatients"), "Model", "Inpatients")
    assert sum(int(count) for model, count in unscored if model == "NEWS2") == served.site.value(
        "select count(*) from {reporting}.ward_board where news2_points is null"
    )
    named = cells(titled(charts, "Who they are"), "Patient", "Model", "Reason")
    assert ("H-no_urea", "48-hour risk", "urea not recorded") in named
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


def test_a_late_report_of_the_sign_in_pages_events_sets_no_cookie(served):
    with urlopen(f"{served.url}/superset/log/?explode=events", data=b"events=[]") as answer:
        assert (answer.status, answer.headers["Set-Cookie"]) == (204, None)


def test_a_second_server_for_the_site_is_refused(served):
    outcome = served.site.cli("dashboards", "--port", "0")
    assert (outcome.status, "already being served" in outcome.err) == (1, True)


def test_the_export_imports_into_a_stock_superset(
    served, viewer, installation, tmp_path, monkeypatch
):
    for name, value in served.account.items():
        monkeypatch.setenv(name, value)
    bundle = tmp_path / "dashboards.zip"
    assert served.site.cli("dashboards", "--export", bundle).status == 0
    with ZipFile(bundle) as files:
        assert b"p@ss" not in b"".join(map(files.read, files.namelist())).replace(b"%40", b"@")
    password = served.account.get("WARDCAST_DASHBOARDS_PASSWORD", "").replace("%", "%25")
    browser = viewer.page.context.browser
    with stock_superset(browser, installation, tmp_path, bundle, password) as viewer:
        assert len(viewer.every_tab("bed-manager")[BOARD]) == 18
        viewer.tab("Patients")
        viewer.page.get_by_role("link", name="H-fit").first.click()
        viewer.page.wait_for_url("**/patient-history/**")
        assert cells(viewer.charts()["This stay"], "Stay") == [("H-fit (fit)",)]
        assert set(viewer.line("NEWS2")) == {0}
        assert not viewer.page.get_by_role("button", name="Clear all").is_visible()
        for slug in ("model-performance", "data-quality"):
            assert viewer.open(slug)[BANNER][0]["State"].startswith("⚠ The last run was blocked")


def test_fresh_data_from_a_published_run_has_no_warning(served, postgres, tmp_path):
    site = served.site.copy(tmp_path / "site", postgres)
    # Readers of a DuckDB site get only new runs' rows, unless their file is built afresh.
    (site.site.published_folder / "data" / "contents.json").unlink(missing_ok=True)
    with writing(site.site) as warehouse:
        warehouse.execute("delete from {ledger}.run_ends where status = 'blocked'")
        warehouse.execute("update {ledger}.run_ends set as_of = :at", at=now() - timedelta(hours=2))
    banner = site.row(dataset(read_dashboards()[0].panels[0])["sql"])
    assert (banner["State"], banner["Age"]) == ("Up to date", "2.0 hours")
