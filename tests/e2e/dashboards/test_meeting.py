"""The dashboards over real runs: a forecast, a miscalibrated model, and then a failed load."""

import codecs
import csv
import io
import re

import openpyxl
import pytest

from orchestration.pages.reports.wording import chance
from tests.browser import PHONE
from tests.e2e.dashboards.serving import serving
from tests.e2e.dashboards.viewer import cells, signed_in, titled
from tests.sql.meeting import story
from tests.sql.meeting.story import NEW_WARD, NORTH, SOUTH

BANNER, BOARD = "State of the data", "Inpatients, most urgent first"


@pytest.fixture(scope="module")
def served(sites, superset_cache):
    with serving(sites.copy(story.failed_load), superset_cache) as served:
        yield served


@pytest.fixture(scope="module")
def viewer(served):
    with signed_in(served.url, served.password) as viewer:
        yield viewer


def test_the_first_tab_answers_for_each_hospital(served, viewer):
    site, charts = served.site, viewer.open("bed-manager")
    north, south = charts["Each hospital"]
    for shown in (north, south):
        row = site.row("select * from hospital_pressure where hospital = :it", it=shown["Hospital"])
        assert shown["Free beds now"] == str(row["free_beds"])
        assert shown["Free in 24 h (80% range)"] == (
            "{expected_free_beds:.0f} ({free_beds_low} to {free_beds_high})".format(**row)
        )
        assert shown["May go home in 24 h"] == (
            "{may_go_home:.0f} ({likely_discharges} to review)".format(**row)
        )
    assert south["Wards over, or at risk in 24 h"].startswith(f"⚠ {NEW_WARD} (2 over now)")
    assert len(titled(charts, "Newly worse")) == site.value(
        "select sum(newly_worse) from hospital_pressure"
    )

    def outlook(place, column):
        rows = site.rows(f"select * from occupancy_outlook where {place} order by counted_at")
        return [row[column] for row in rows]

    assert viewer.line("Inpatients") == outlook("is_whole_hospital", "occupied")
    shares = site.frame("select 1.0 * occupied / beds from ward_pressure").iloc[:, 0]
    assert sorted(viewer.line("Now")) == pytest.approx(sorted(map(float, shares)))
    viewer.choose("Hospital", NORTH)
    assert cells(viewer.apply_filters()["Each hospital"], "Hospital") == [(NORTH,)]
    viewer.page.wait_for_load_state("networkidle")
    assert viewer.line("High") == outlook(f"hospital = '{NORTH}'", "occupied_high")

    listed = titled(viewer.tab("Likely discharges"), "Stable patients who")
    rows = site.rows(f"select * from likely_discharges where hospital != '{SOUTH}'")
    assert set(cells(listed, "Patient", "In 48 h")) == {
        (row["display_id"], chance(row["discharge_chance_48h"])) for row in rows
    }
    viewer.page.get_by_role("button", name="Clear all").click()
    assert "Unable to load" not in viewer.page.inner_text("body")


def test_a_patient_opens_their_own_history(served, viewer):
    row = served.site.rows("select * from ward_board where is_newly_worse order by sort_order")[-1]
    viewer.open("bed-manager")
    viewer.page.get_by_role("link", name=row["display_id"]).click()
    viewer.page.wait_for_url("**/patient-history/**")
    charts = viewer.charts()
    del charts[BANNER]
    stay = "{display_id} ({admission_id})".format(**row)
    assert {each["Stay"] for rows in charts.values() for each in rows} == {stay}
    assert viewer.page.get_by_text(stay).locator("visible=true").count() > len(charts)
    assert viewer.line("48-hour risk")[-1] == pytest.approx(row["dynamic_48h_risk"])
    changes = titled(charts, "What had changed")[0]["Moved the 48-hour risk"]
    assert changes == (row["dynamic_48h_changes"] or "")
    assert not viewer.page.get_by_role("button", name="Clear all").is_visible()


def test_a_download_holds_the_patient_who_was_chosen_and_reads_well(served, viewer):
    number = served.site.value("select display_id from ward_board where sort_order = 1")
    viewer.open("bed-manager")
    assert len(viewer.tab("Patients")[BOARD]) > 50
    assert not viewer.page.locator(".dashboard .dt-global-filter").count()
    viewer.choose("Patient number", number)
    viewer.apply_filters()
    content = viewer.download(BOARD, "Export to .CSV")
    assert content.startswith(codecs.BOM_UTF8) and b"href" not in content
    (row,) = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert row["Patient number"] == number and re.fullmatch(r"\w+ [\d.]+%", row["48-hour risk"])
    assert viewer.file_name.startswith("wardcast-inpatients-")

    viewer.open("bed-manager")
    viewer.tab("Beds")
    workbook = openpyxl.load_workbook(
        io.BytesIO(viewer.download("Bed forecast", "Export to Excel"))
    )
    labels, *rows = workbook.active.values
    arrivals = [row[labels.index("Arrivals")] for row in rows if NEW_WARD not in row]
    assert arrivals == [round(each, 1) for each in arrivals] and any(each % 1 for each in arrivals)


def test_model_performance(served, viewer):
    site, charts = served.site, viewer.every_tab("model-performance")
    assert "Miscalibrated: 48-hour risk" in charts[BANNER][0]["Other warnings"]
    alarm = site.row("select * from calibration_status where is_miscalibrated")
    assert cells(titled(charts, "Calibration"), "State", "Deaths", "Expected")[0] == (
        *("⚠ Miscalibrated", str(alarm["observed_deaths"]), f"{alarm['expected_deaths']:.1f}"),
    )
    months = site.frame(
        "select * from model_performance where is_everyone and scores_judged > 0"
        " and model = 'dynamic_48h' order by period_start"
    )
    assert viewer.line("Observed") == list(months["observed_deaths"])
    assert len(titled(charts, "By month")) > len(months) and titled(charts, "Each input")
    assert cells(titled(charts, "Releases"), "Release", "In use")[0] == (
        story.RISK.release_id,
        "Yes",
    )
    assert cells(titled(charts, "Deaths within"), "Patient", "Hours before") == [
        (site.value("select display_id from deaths_called_low"), "20.0")
    ]
    errors = site.frame("select * from forecast_backtest where is_whole_hospital order by 5")
    assert [row["Error"] for row in titled(charts, "Backtest of the bed")[:2]] == [
        f"{error:.2f}" for error in errors["mean_absolute_error"]
    ]
    assert titled(charts, "Backtest of the chances")[0]["Chance given"] == "Any"
    assert not viewer.page.get_by_role("button", name="Clear all").is_visible()


def test_after_a_failed_load_data_quality_leads_with_its_cause(viewer):
    charts = viewer.open("data-quality")
    assert cells(charts["The last run to end"], "Last run", "Checks failed") == [
        ("failed (run 3)", "None were made")
    ]
    first = titled(charts, "The last run's checks")[0]
    assert first["Result"] == "■ The run failed" and "admissions_damaged.csv" in first["Message"]


def test_on_a_phone_the_banner_shows_all_its_warnings(viewer):
    size = viewer.page.viewport_size
    viewer.page.set_viewport_size(PHONE)
    try:
        viewer.open("bed-manager")
        banner = viewer.page.locator(f'[data-test-chart-name="{BANNER}"]')
        frame, warnings = banner.bounding_box(), banner.locator("td:visible", has_text="⚠").all()
        assert len(warnings) == 2
        for box in (each.bounding_box() for each in warnings):
            assert box["x"] + box["width"] <= min(frame["x"] + frame["width"], PHONE["width"])
            assert box["y"] + box["height"] <= frame["y"] + frame["height"]
    finally:
        viewer.page.set_viewport_size(size)


def test_a_cookie_is_useless_after_signing_out_and_after_signing_in_again(served, viewer):
    copy = viewer.page.context.browser.new_context()
    copy.add_cookies(viewer.page.context.cookies())

    def status():
        return copy.request.get(f"{served.url}/api/v1/dataset/").status

    assert status() == 200
    viewer.page.goto(f"{served.url}/logout/")
    assert status() == 401
    viewer.sign_in(served.password)
    assert status() == 401
    copy.close()
