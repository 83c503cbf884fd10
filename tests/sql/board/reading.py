"""Reading the morning report in Chromium."""

from contextlib import contextmanager

from tests.browser import DESKTOP, new_page

PATIENTS = "#patients .cards > tbody > tr"
FIGURES = """nodes => nodes.map(node => ({
    ...node.dataset,
    ...Object.fromEntries([...node.querySelectorAll("[data-figure]")]
        .map(figure => [figure.dataset.figure, figure.textContent])),
}))"""


@contextmanager
def opened(browser, path, viewport=DESKTOP, at=None, **options):
    with new_page(browser, viewport, **options) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        if at:
            page.clock.install(time=at)
        page.goto(path.as_uri())
        yield page
    assert {url.partition("?")[0] for url in requests} == {path.as_uri()}


def figures(page, selector):
    return page.locator(selector).evaluate_all(FIGURES)


def listed(page):
    return [row["admission"] for row in figures(page, f"{PATIENTS}:visible")]
