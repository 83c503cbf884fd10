"""The report of a fit, a recalibration or a validation, in the order of TRIPOD+AI."""

import re

from markupsafe import Markup, escape

from scoring import disclosure
from scoring.fitting.findings import StudyFindings
from scoring.registry import RISK_MODELS
from scoring.report import people, plots, results, verdict
from scoring.report.templates import html_templates


def render(findings: StudyFindings, *, as_of: str, made_at: str) -> str:
    """Return the page. The times are text, already in the site's zone."""
    environment = html_templates("scoring.report")
    environment.filters["with_code"] = _with_code
    return environment.get_template("page.html.jinja").render(
        vars(findings),
        findings=findings,
        specification=RISK_MODELS[findings.model],
        as_of=as_of,
        made_at=made_at,
        chosen=findings.options.model_dump(mode="json", exclude_defaults=True, exclude={"seed"}),
        disclosure=disclosure,
        people=people,
        plots=plots,
        results=results,
        verdict=verdict,
    )


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
