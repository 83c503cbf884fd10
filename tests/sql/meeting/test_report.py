"""The morning report as a bed manager uses it, on two real runs. Their data is late."""

import base64
import re

import pytest
from scipy.stats import rankdata

from orchestration.pages.reports.morning import REPORT_FILE
from orchestration.pages.reports.wording import chance
from tests.browser import chromium
from tests.firefox import firefox
from tests.sql.board.reading import figures, listed, opened
from tests.sql.meeting import story
from tests.sql.meeting.story import NEW_WARD, NORTH, SOUTH

LAPTOP, SMALL_PHONE = {"width": 1280, "height": 720}, {"width": 320, "height": 600}
MEDICAL = "Southbank Medical"


@pytest.fixture(scope="module")
def site(duckdb_sites):
    return duckdb_sites.shared(story.meeting)


@pytest.fixture(scope="module")
def failed(duckdb_sites):
    return duckdb_sites.shared(story.failed_load)


@pytest.fixture(scope="module")
def browser(site, failed):
    """Asks for the sites first, so that none is built while Playwright's event loop runs."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, site):
    with opened(browser, site.folder / REPORT_FILE, LAPTOP) as page:
        yield page


def numbers_in(text):
    return set(re.findall(r"H\d{7}|patient-winter-\d", text))


def numbers_on(site, ward):
    query = "select coalesce(display_id, patient_id) as number from ward_board where ward = :ward"
    return {row["number"] for row in site.rows(query, ward=ward)}


def test_the_first_screen_answers_for_each_hospital_even_under_two_warnings(page, site):
    assert figures(page, "#glance article:visible") == [
        {
            "hospital": row["hospital"],
            **{name: str(row[name]) for name in ("free_beds", "likely_discharges", "newly_worse")},
            **{name: f"{row[name]:.0f}" for name in ("expected_free_beds", "may_go_home")},
        }
        for row in site.rows("select * from hospital_pressure order by hospital")
    ]
    north, south = (page.locator(f'[data-hospital="{name}"]') for name in (NORTH, SOUTH))
    assert "Likely over in 24 hours: Northfield Surgical" in north.inner_text()
    assert f"Over now: {NEW_WARD} (2 over)" in south.inner_text()
    late, miscalibrated = page.locator("[role=alert]:visible").all_inner_texts()
    assert "Do not use this page" in late and "do not match recent outcomes" in miscalibrated
    assert "wardcast recalibrate" in page.inner_text("#monitoring")
    for card in (north, south):
        box = card.bounding_box()
        assert box["y"] + box["height"] < LAPTOP["height"]


def test_the_chart_runs_from_the_census_into_a_range_below_the_beds(page, site):
    chart = page.locator(f'[data-hospital="{NORTH}"] svg')
    counts = site.frame(f"select * from occupancy_outlook where hospital = '{NORTH}' order by 5")
    past, expected, band = (
        [tuple(map(float, pair.split(","))) for pair in shape.get_attribute("points").split()]
        for shape in [*chart.locator("polyline").all(), chart.locator("polygon")]
    )
    heights = [-y for _, y in past]
    assert list(rankdata(counts["occupied"].dropna())) == list(rankdata(heights))
    assert past[-1] == expected[0] == band[0] == band[-1]
    beds = chart.locator("path.capacity").evaluate("path => path.getBBox().y")
    assert beds < band[1][1] < expected[1][1] < band[-2][1]


def test_the_wards_are_bars_in_order_of_pressure_and_a_new_one_is_named(page, site):
    bars = figures(page, ".pressure li")
    wards = site.rows("select * from ward_pressure order by pressure_order")
    assert [(bar["ward_name"], bar["occupied"]) for bar in bars] == [
        (ward["ward_name"], str(ward["occupied"])) for ward in wards
    ]
    over, fits = (page.locator(".pressure li").nth(place) for place in (0, 1))
    for ward, is_past_the_beds in ((over, True), (fits, False)):
        bar, beds = (ward.locator(part).bounding_box() for part in ("rect", ".capacity"))
        assert (bar["x"] + bar["width"] > beds["x"]) == is_past_the_beds
    assert f"No forecast for {NEW_WARD}." in page.inner_text("#forecast")


def test_the_forecast_and_likely_discharges_equal_the_sqls(page, site):
    (tile,) = figures(page, "[data-horizon='48']")
    row = site.row(
        "select * from bed_forecast where is_shown and is_whole_hospital and horizon_hours = 48"
    )
    assert (tile.pop("horizon"), tile.pop("chance_over_capacity")) == (
        *("48", chance(row["chance_over_capacity"])),
    )
    assert tile == {name: f"{row[name]:.0f}" for name in tile} != {}
    shown = figures(page, "#discharges tbody tr")
    assert {
        row["admission"]: (row["discharge_chance_24h"], row.get("cautions")) for row in shown
    } == {
        row["admission_id"]: (chance(row["discharge_chance_24h"]), row["cautions"])
        for row in site.rows("select * from likely_discharges")
    }


def test_a_newly_worse_patient_leads_to_what_changed(page, site):
    link = page.locator("#glance .worse a:visible").first
    number = link.inner_text()
    link.click()
    row = page.locator("tr:target")
    assert number in row.inner_text()
    row.locator("summary").click()
    pulse = row.locator(".timeline tr", has_text="Pulse").locator("td").first.inner_text()
    assert pulse == "{:.0f}".format(
        site.value(
            "select set_heart_rate from marts.landmark_features inner join ward_board"
            " using (admission_id) where kind = 'current' and display_id = :number",
            number=number,
        )
    )


def test_one_ward_prints_no_one_else_and_outlasts_a_reload(page, site):
    page.select_option("#ward", label=MEDICAL)
    page.reload()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    text = page.inner_text("body")
    assert numbers_in(text) == numbers_on(site, MEDICAL)
    assert f"{MEDICAL} only" in page.inner_text("header")
    others = site.frame(f"select ward_name from ward_pressure where ward != '{MEDICAL}'")
    assert not [name for name in others["ward_name"] if name in text]
    (answers,) = figures(page, "#glance article:visible")
    assert answers["free_beds"] == str(
        site.value("select free_beds from ward_pressure where ward = :ward", ward=MEDICAL)
    )


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ("winter bed9", ["winter-1", "winter-3"]),
        ("Winter Ward bed 19", ["winter-2"]),
        ("  WINTER-2", ["winter-2"]),
        ("winter bed 1", []),
        ("A0000", []),
    ],
)
def test_find(page, search, found):
    page.fill("[name=text]", search)
    assert sorted(listed(page)) == found


def test_find_says_when_a_patient_is_on_another_ward(page, site):
    row = site.rows("select * from ward_board where ward = :ward order by bed", ward=MEDICAL)[0]
    page.select_option("#ward", label=NEW_WARD)
    page.fill("[name=text]", f"{MEDICAL} {row['bed'].lower()}")
    assert not listed(page) and f"1 more, on {MEDICAL}" in page.inner_text("#elsewhere")
    page.get_by_role("button", name="Look everywhere").click()
    assert listed(page) == [row["admission_id"]]


def test_nothing_that_matters_is_hidden_on_a_laptop_or_too_wide_for_a_small_phone(page):
    for viewport in (LAPTOP, SMALL_PHONE):
        page.set_viewport_size(viewport)
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == viewport["width"]
        for name in ("Unscored", "Getting sicker"):
            assert page.locator("#wards").get_by_role("button", name=name).is_visible()


def test_after_a_failed_load_wards_are_told_what_it_means_and_not_the_cure(browser, failed):
    with opened(browser, failed.folder / REPORT_FILE, java_script_enabled=False) as page:
        assert "go by the wards' own charts" in page.inner_text("#warning")
        assert "admissions_damaged.csv" not in page.inner_text("#warning")
        assert "admissions_damaged.csv" in page.inner_text("#operators")
        assert page.inner_text("#patients [data-admission=winter-1] time") == "Wed 06:41"


def test_in_firefox(site, tmp_path):
    ward = site.value("select ward_key from ward_pressure where ward = :ward", ward=MEDICAL)
    with firefox(tmp_path) as tab:
        tab.command("navigate", url=(site.folder / REPORT_FILE).as_uri(), wait="complete")
        for viewport in (SMALL_PHONE, LAPTOP):
            tab.command("setViewport", viewport=viewport)
            assert tab.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        assert tab.evaluate("document.querySelector('#age').textContent").endswith("days old")
        assert tab.evaluate("document.querySelector('.pressure rect').getBBox().width") > 50
        select = "document.querySelector('#ward')"
        tab.evaluate(f"({select}.value = '{ward}', {select}.dispatchEvent(new Event('change')))")
        tab.command("reload", wait="complete")
        assert numbers_in(tab.evaluate("document.body.innerText")) == numbers_on(site, MEDICAL)
        assert base64.b64decode(tab.command("print")["data"]).startswith(b"%PDF")
