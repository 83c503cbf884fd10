"""What Data Docs show, and that their index never outlives the run that it describes."""

import pytest

from orchestration.core.errors import WardcastError
from orchestration.steps.publish import record_failure
from tests.browser import DESKTOP, PHONE, chromium, new_page
from tests.sql.quality.days import ODD_NAME, first_build, sound, three_runs
from tests.sql.quality.hospitals import morning


def page_of(site, name="index"):
    return (site.folder / f"data_docs/{name}.html").read_text(encoding="utf-8")


def test_each_check_shows_its_value_unit_and_limit_at_any_width(duckdb_sites):
    site = duckdb_sites.shared(three_runs)
    results = site.frame("select * from quality_results where run_id = 2")
    observed = results.groupby("check_name")["observed"].max()
    url = (site.folder / "data_docs/run-2.html").as_uri()
    with chromium() as browser:
        for viewport in (DESKTOP, PHONE):
            with new_page(browser, viewport) as page:
                requests = []
                page.on("request", requests.append)
                page.goto(url)
                assert [request.url for request in requests] == [url]
                assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
                assert ODD_NAME in page.inner_text("ul")
                assert page.locator("tbody tr").count() == len(results)
                for name, (unit, limit) in {
                    "vital_signs_fresh": ("hours", "at most 18"),
                    "has_admissions": ("admissions", "at least 1"),
                    "levels_steady": ("hours at fault", "at most 0"),
                    "heart_rate_mean_in_range": ("rows", "at most 0"),
                }.items():
                    cells = page.locator(f"tr:has(b:text-is('{name}')) td").all_inner_texts()
                    assert float(cells[1]) == pytest.approx(observed[name], abs=0.001)
                    assert cells[2:4] == [unit, limit]


def test_the_index_tells_of_a_later_run_that_has_not_finished_or_has_failed(duckdb_sites):
    site = duckdb_sites.copy(sound)
    first = page_of(site)
    assert "Every check passed" in first
    site.run_steps(morning(4), last="load")
    assert "A later run started at" in page_of(site)

    (site.input / "observations_planted.csv").write_text("no,such,columns\n1,2,3\n")
    with pytest.raises(WardcastError, match="planted"):
        site.run_steps(morning(4))
    assert "The run FAILED at" in page_of(site) and "did not get through" in page_of(site)
    assert "passed" not in page_of(site).partition("<body>")[2]
    assert (page_of(site, "run-1"), page_of(site, "run-3")) == (first, page_of(site))


def test_a_run_that_fails_after_its_checks_does_not_say_that_all_is_well(duckdb_sites):
    site = duckdb_sites.copy(first_build)
    site.run_steps(first="check", last="check")
    record_failure(site.site, 1, WardcastError("The disk is full."))
    assert "The run FAILED at" in page_of(site)
    assert "Every check passed" not in page_of(site)


def test_the_index_tells_of_a_failure_that_the_warehouse_never_saw(duckdb_sites):
    site = duckdb_sites.copy(sound)
    site.site.duckdb_file.write_text("spoilt")
    for _ in range(2):
        assert site.cli("run").status != 0
    assert page_of(site).count("A later run FAILED at") == 1
