"""A run's Data Docs: Great Expectations' own page, in a frame that needs no network."""

import html
from copy import deepcopy
from pathlib import Path

from great_expectations.render.renderer import ValidationResultsPageRenderer
from great_expectations.render.view import DefaultJinjaPageView

from orchestration.core.site import Site
from orchestration.steps.quality.suites import Verdict

_VIEW = DefaultJinjaPageView(custom_views_directory=Path(__file__).parent)


def write_data_docs(site: Site, run_id: int, title: str, verdict: Verdict) -> None:
    validation = deepcopy(verdict.validation)
    for outcome in validation.results:
        assert outcome.expectation_config
        name = outcome.expectation_config.kwargs["column"]
        results = [result for result in verdict.results if result.check_name == name]
        lines = [
            f"<b>{result.category}, {result.severity}:</b> "
            # The renderer takes a description as markup and as a template, and wards have names.
            + html.escape(result.message).replace("$", "&#36;")
            for result in results
        ]
        outcome.expectation_config.description = "\n".join(lines)
        outcome.result = {"observed_value": f"{max(each.observed or 0 for each in results):.6g}"}
    document = ValidationResultsPageRenderer().render(validation)
    failures = [result for result in verdict.results if not result.passed]
    page = _VIEW.render(document, "data_docs.j2", title=title, failures=failures)
    folder = site.folder / "data_docs"
    folder.mkdir(exist_ok=True)
    for name in (f"run-{run_id}.html", "index.html"):
        (folder / name).write_text(page, encoding="utf-8")
