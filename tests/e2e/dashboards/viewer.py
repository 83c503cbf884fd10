"""Reading the dashboards in Chromium, as someone who has signed in."""

import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import TimeoutError as BrowserTimeout

from tests.browser import chromium, new_page

# What keeps Superset from reading text as HTML.
JOINER = "\u2060"
_CHART = "[data-test=chart-grid-component]"
_SETTLED = f"""() => {{
    const charts = [...document.querySelectorAll('{_CHART}')].filter(chart => chart.offsetParent);
    return charts.length && charts.every(chart => !chart.querySelector('.loading')
        && chart.querySelector('tbody td, canvas, [role=alert], .ant-empty'));
}}"""
_READ = f"""() => Object.fromEntries(
    [...document.querySelectorAll('{_CHART}')].filter(chart => chart.offsetParent).map(chart => {{
        const labels = [...chart.querySelectorAll('thead th')].map(cell => cell.textContent);
        const rows = [...chart.querySelectorAll('tbody tr')].map(row => Object.fromEntries(
            [...row.cells].map((cell, place) =>
                [labels[place], cell.textContent.replaceAll('{JOINER}', '')])));
        const failure = chart.querySelector('[role=alert]');
        return [chart.dataset.testChartName, failure ? failure.textContent : rows];
    }}))"""


class Viewer:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.outside_requests, self._answers = [], []
        page.set_default_timeout(120_000)
        page.route(lambda address: not address.startswith(url), self._refuse)
        page.on("response", self._answers.append)

    def _refuse(self, route):
        self.outside_requests.append(route.request.url)
        route.abort()

    def sign_in(self, password):
        self.page.goto(f"{self.url}/login/?next=/health")
        self.page.fill("#username", "wardcast")
        self.page.fill("#password", password)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(f"{self.url}/health")

    def open(self, slug):
        self._answers.clear()
        self.page.goto(f"{self.url}/superset/dashboard/{slug}/")
        return self.charts()

    def charts(self):
        """The rows of each chart in view, by its title. A failed chart fails the test."""
        try:
            self.page.wait_for_function(_SETTLED, polling=300)
        except BrowserTimeout:
            refused = [(each.status, each.url) for each in self._answers if each.status >= 400]
            raise AssertionError(f"{refused}\n{self.page.inner_text('body')}") from None
        charts = self.page.evaluate(_READ)
        failed = {title: text for title, text in charts.items() if isinstance(text, str)}
        assert not failed, failed
        return charts

    def every_tab(self, slug):
        charts = self.open(slug)
        for place, tab in enumerate(self.page.get_by_role("tab").all()):
            tab.click(position={"x": 20, "y": 10})
            panel = self.page.locator(f'[id="{tab.get_attribute("aria-controls")}"]')
            panel.locator(_CHART).first.wait_for()
            charts |= self.charts()
            if folder := os.environ.get("WARDCAST_SCREENSHOTS"):
                self.page.screenshot(path=Path(folder, f"{slug}-{place}.png"))
        return charts

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click(position={"x": 20, "y": 10})
        self.page.get_by_role("tabpanel", name=name).locator(_CHART).first.wait_for()
        return self.charts()

    def line(self, label):
        """What the server last sent for a line, which is drawn on a canvas and cannot be read."""
        for answer in reversed(self._answers):
            if "/chart/data" in answer.url and f'"label":"{label}"' in answer.request.post_data:
                return [row[label] for row in answer.json()["result"][0]["data"]]
        raise AssertionError(f"No line is called {label}")

    def choose(self, column, value):
        field = self.page.get_by_role("combobox", name=column.replace(" ", "-"))
        field.click(force=True)
        value = value.replace("<", f"<{JOINER}")
        field.fill(value)
        self.page.locator(".ant-select-item-option").get_by_text(value, exact=True).click()

    def apply_filters(self):
        with self.page.expect_response(lambda answer: "slice_id" in answer.url):
            self.page.get_by_role("button", name="Apply").click()
        return self.charts()

    def download(self, title, option):
        """Superset's menu may stay half open afterwards, so open the page again before another."""
        self.page.locator(f'[data-test-chart-name="{title}"]').get_by_label("More Options").click()
        self.page.get_by_role("menuitem", name="Download right").hover()
        with self.page.expect_download() as download:
            self.page.get_by_role("menuitem", name=option).click()
        self.file_name = download.value.suggested_filename
        return Path(download.value.path()).read_bytes()

    def post(self, path, document):
        token = self.page.request.get(f"{self.url}/api/v1/security/csrf_token/").json()["result"]
        return self.page.request.post(
            self.url + path, data=document, headers={"X-CSRFToken": token}
        )


@contextmanager
def signed_in(url, password):
    with chromium() as browser, viewing(browser, url, password) as viewer:
        yield viewer
    assert not viewer.outside_requests


@contextmanager
def viewing(browser, url, password):
    with new_page(browser, {"width": 1366, "height": 1300}) as page:
        viewer = Viewer(page, url)
        viewer.sign_in(password)
        yield viewer


def titled(charts, start):
    (rows,) = [rows for title, rows in charts.items() if title.startswith(start)]
    return rows


def cells(rows, *labels):
    return [tuple(row[label] for label in labels) for row in rows]
