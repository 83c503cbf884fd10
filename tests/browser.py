"""Headless Chromium, from the PATH, for tests of what people see."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

DESKTOP = {"width": 1366, "height": 900}
PHONE = {"width": 375, "height": 812}
# Left alone, Chromium calls its maker's servers.
_QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def chromium():
    """Playwright keeps an event loop running meanwhile, so do not run a Dagster job inside."""
    # Without one on the PATH, Playwright uses its own, which `make test` then installs.
    program = shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def new_page(browser, viewport=DESKTOP, **options):
    """A page in a zone that no site uses. A script error or a dialog fails the test."""
    context = browser.new_context(viewport=viewport, timezone_id="Asia/Kathmandu", **options)
    page = context.new_page()
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    try:
        yield page
    finally:
        context.close()
    assert not problems, problems
