"""The morning report, as Chromium shows it."""

import os
import re
import stat
from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from orchestration.core.times import now
from orchestration.ledger.reading import reading
from orchestration.pages.reports import morning
from orchestration.pages.reports.morning import write_morning_report
from orchestration.pages.reports.wording import counted
from orchestration.steps.access import writing
from tests.browser import PHONE, chromium
from tests.sql.board.reading import PATIENTS, figures, listed, opened
from tests.sql.board.story import FORMULA, SCRIPT, SUNDAY, start_run


@pytest.fixture(scope="module")
def browser(week, blocked_week):
    """Asks for the sites first, so that none is built while Playwright's event loop runs."""
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, week):
    with opened(browser, write_morning_report(week.site)) as page:
        yield page


def as_percent(risk):
    return None if risk is None else f"{100 * risk:.1f}%"


def edited_report(site, path, edit, written_at=None):
    """A report of contents that would take many runs, or many days, to come by."""
    with reading(site.site) as reader:
        contents = morning._contents(site.site, reader)
    edit(contents)
    contents["written_at"] = written_at or contents["written_at"]
    with mock.patch.object(morning, "_contents", return_value=contents):
        return write_morning_report(site.site, path)


def test_the_patients_figures_equal_the_sqls(page, week):
    shown = figures(page, PATIENTS)
    rows = week.rows("select * from ward_board order by sort_order")
    assert len(shown) == len(rows) == 18
    for cells, row in zip(shown, rows, strict=True):
        assert (cells["patient"], cells["ward"]) == (row["display_id"], row["ward_name"])
        assert cells.get("news2_shown_text") == row["news2_shown_text"]
        assert cells.get("doubts") == row["doubts"]
        for column in ("dynamic_48h_risk", "dynamic_stay_risk", "admission_risk", "day_4_risk"):
            expected = "<0.1%" if (row[column] or 1) < 0.001 else as_percent(row[column])
            assert cells.get(column) == (None if row["end_of_life_care"] else expected)
    assert shown[0]["dynamic_48h_changes"] == "urea 5 to 25 mmol/L"
    assert "▲ up from 0.3%" in page.inner_text("#patients [data-admission=A1001]")


def test_the_totals_wards_and_review_equal_the_sqls(page, week):
    (tiles,) = figures(page, "#patients .tiles:visible")
    totals = week.row(
        "select "
        + ", ".join(f"sum({name}) as {name}" for name in tiles)
        + " from ward_summary where is_shown"
    )
    assert tiles == {name: str(total) for name, total in totals.items()}
    assert len(tiles) == 4

    wards = {row["ward_key"]: row for row in week.rows("select * from ward_summary where is_shown")}
    for cells in figures(page, "#wards tbody tr"):
        row = wards.pop(cells.pop("ward"))
        assert len(cells) >= 13
        assert cells == {name: str(row[name]).replace("None", "Not known") for name in cells}
    assert not wards

    assert [
        (cells["rank"], cells["patient"], cells["day_4_risk"], cells.get("cautions"))
        for cells in figures(page, "#review tbody tr")
    ] == [
        (str(row["rank"]), row["display_id"], as_percent(row["day_4_risk"]), row["cautions"])
        for row in week.rows("select * from discharge_review order by rank")
    ]
    assert page.locator("#review .unranked li:visible").all_inner_texts() == [
        "H-child, Ash, day 6: under 18",
        "H-no_crp, Ash, day 6: CRP not measured on two different days by day 4",
    ]


def test_patients_without_a_risk_say_so_in_words(page):
    for name, words in {
        "silent": ["No scores", "Unscored", "None in 48 h", "no vital signs in 12 hours"],
        "no_urea": ["Partly scored", "Unscored", "urea not recorded"],
        "dying": ["End of life", "End-of-life care"],
        "child": ["Not covered", "under 18"],
    }.items():
        text = page.inner_text(f"#patients [data-admission={name}]")
        assert all(word in text for word in words), text
        assert not page.locator(f"#patients [data-admission={name}] .low").count()


def test_a_trend_line_rises_with_the_risk_past_the_raised_level(page):
    line = page.locator("#patients [data-admission=A1001] .trend svg").first
    assert line.text_content() == "Last 7 days: from 0.3% to 13.8%"
    guide, first, last = line.evaluate(
        """svg => { const [guide, path] = svg.querySelectorAll("path");
        return [guide.getPointAtLength(0).y, path.getPointAtLength(0).y,
            path.getPointAtLength(1e3).y] }"""
    )
    assert last < guide < first


@pytest.mark.parametrize(
    ("heading", "highest", "unknown"),
    [
        ("48-hour risk", ["A1001", "risk_raised"], {"silent", "dying", "child", "no_urea"}),
        ("NEWS2", ["news2_high", "news2_raised"], {"silent", "dying", "child", "stale"}),
    ],
)
def test_sorting_never_puts_the_unknown_at_the_low_end(page, heading, highest, unknown):
    button = page.locator("#patients").get_by_role("button", name=heading)
    button.click()
    assert (listed(page)[:2], set(listed(page)[2:6])) == (highest, unknown)
    button.click()
    assert (listed(page)[:-3:-1], set(listed(page)[-6:-2])) == (highest, unknown)


def test_filters_and_names_that_look_like_code(page):
    page.locator("#wards").get_by_role("link", name=SCRIPT).click()
    assert listed(page) == ["news2_high", "risk_raised"]
    assert page.inner_text("#filtered") == f"2 of 18 patients: {SCRIPT}"
    page.select_option("#ward", label=FORMULA)
    assert listed(page) == ["fit"]
    assert '"><img src=x onerror=alert(2)>' in page.inner_text("#patients .cards")
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    page.select_option("#ward", "")
    page.select_option("[name=tag]", "stale")
    assert listed(page) == ["silent", "stale"]
    page.fill("[name=text]", " h-SIL")
    assert listed(page) == ["silent"]


def test_it_fits_a_phone_and_labels_every_view_as_synthetic(browser, week):
    with opened(browser, write_morning_report(week.site), PHONE) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        page.locator("footer").scroll_into_view_if_needed()
        assert page.evaluate("scrollY") > 3000
        assert 0 <= page.locator(".synthetic").bounding_box()["y"] < 50


def test_the_page_ages_after_it_was_written(browser, week, tmp_path):
    written_at = SUNDAY + timedelta(hours=2)
    path = edited_report(
        week,
        tmp_path / "fresh.html",
        lambda contents: contents["status"].update(state="current", is_late=False, age_hours=2),
        written_at.replace(tzinfo=None),
    )
    with opened(browser, path, at=SUNDAY + timedelta(hours=35)) as page:
        assert page.inner_text("#as-of") == "Sun 26 Oct 2025, 07:00 GMT"
        assert page.inner_text("#age") == "· 35 hours old"
        assert page.inner_text("#patients [data-admission=fit] time") == "Sun 04:30\n38 h ago"
        assert not page.locator("[role=alert]:visible").count()
        page.clock.fast_forward("02:00:00")
        assert page.inner_text("#age") == "· 37 hours old"
        assert page.is_visible("#late")
    with opened(browser, path, at=datetime(2020, 1, 1, tzinfo=UTC)) as page:
        assert page.inner_text("#age") == "· use until Mon 19:00"
        assert " ago" not in page.inner_text("main")


def test_after_a_blocked_run_the_last_board_stands_under_a_warning(browser, blocked_week):
    path = write_morning_report(blocked_week.site)
    # As in a mail program's preview.
    with opened(browser, path, java_script_enabled=False) as page:
        message = blocked_week.value("select last_run_message from data_status")
        assert message in page.inner_text("#operators")
        warning = page.inner_text("#warning")
        assert "as it stood on Sun 26 Oct 2025, 07:00" in warning and message not in warning
        assert "Last run blocked" in page.inner_text("header")
        assert page.is_visible("#late")
        assert page.inner_text("#patients [data-admission=fit] time") == "Sun 04:30"
        assert not re.search(r"\d (min|h|hours|days) (old|ago)", page.inner_text("body"))
        assert len(listed(page)) == 18


def test_a_thousand_inpatients_are_shown_a_screenful_at_a_time(browser, week, tmp_path):
    def enlarge(contents):
        last = contents["board"][-1]
        contents["board"] += [
            last | {"admission_id": f"n{n}", "display_id": f"N{n}", "sort_order": n}
            for n in range(19, 1001)
        ]

    with opened(browser, edited_report(week, tmp_path / "large.html", enlarge)) as page:
        assert len(listed(page)) == 25
        page.fill("[name=text]", "N987")
        assert listed(page) == ["n987"]
        page.fill("[name=text]", "")
        page.emulate_media(media="print")
        assert len(listed(page)) == 1000
        page.emulate_media(media="screen")
        page.get_by_role("button", name="Show all").click()
        assert len(listed(page)) == 1000


def test_a_first_run_that_failed_gives_only_the_warning(sites):
    site = sites.new()
    assert "has not run yet" in site.cli("report").err
    with writing(site.site) as warehouse:
        start_run(warehouse, 1)
        warehouse.insert(
            "{ledger}.run_ends", run_id=1, status="failed", finished_at=now(), message="No <files>."
        )
    text = write_morning_report(site.site).read_text(encoding="utf-8")
    assert "The last run failed. Nothing has been published yet." in text
    assert "No &lt;files&gt;." in text
    assert "It is not a certified medical device." in text
    assert "<table" not in text
    assert "Synthetic data" not in text


def test_the_file_is_its_owners_alone_and_replaces_only_a_page(week, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("yesterday")
    path.chmod(0o644)
    umask = os.umask(0)
    try:
        write_morning_report(week.site, path)
    finally:
        os.umask(umask)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == [path]
    assert week.cli("report", "--out", path).out == f"{path}\n"
    refused = week.cli("report", "--out", week.folder / "wardcast.toml")
    assert (refused.status, week.site.settings.timezone) == (2, "Europe/London")


def test_one_point_is_singular(page):
    texts = page.locator("#patients details p").all_text_contents()
    assert not [text for text in texts if "1 points" in text]
    assert counted(1, "point") == "1 point"
    assert any("NEWS2: 3 points." in text for text in texts)


def test_with_no_forecast_tomorrow_is_not_known(page):
    (answers,) = figures(page, "#glance article:visible")
    # 16 beds are free on the listed wards, and one patient has no ward.
    assert (answers["hospital"], answers["free_beds"]) == ("General", "15")
    assert (answers["expected_free_beds"], answers["may_go_home"]) == ("Not known", "Not known")
    assert "No ward is over" not in page.inner_text("#glance")
