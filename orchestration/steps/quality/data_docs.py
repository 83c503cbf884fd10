"""Data Docs: a page of each run's checks, which holds only counts and needs no network."""

import re
from pathlib import Path

from orchestration.core.site import Site
from orchestration.core.times import now, shown
from orchestration.ledger.check_failures import failures_by_cause
from orchestration.warehouse import Warehouse

_NOTICE = re.compile(r'<body>(<p id="later".*?</p>)?')
# Inline, so that it also shows on a page that an earlier version wrote.
_NOTICE_STYLE = "padding: .8rem; border: 2px solid #a3261c; background: #fdecea"


def write_data_docs(site: Site, warehouse: Warehouse, run_id: int) -> None:
    """Write the page of a run that has ended, whether or not it reached its checks."""
    import jinja2

    (run,) = warehouse.execute("select * from {ledger}.run_ends where run_id = :run", run=run_id)
    results = warehouse.execute(
        "select * from {ledger}.quality_results where run_id = :run"
        " order by passed, subject, check_name, message",
        run=run_id,
    )
    source = Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8")
    page = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        run=run,
        results=results,
        causes=failures_by_cause(results),
        shown=lambda time: shown(time, site.settings.zone),
        number=lambda value: f"{round(value, 3):,.12g}",
    )
    _index(site).parent.mkdir(exist_ok=True)
    for path in (_index(site).with_name(f"run-{run_id}.html"), _index(site)):
        path.write_text(page, encoding="utf-8")


def mark_outdated(site: Site, *, has_failed: bool = False) -> None:
    """Say on the index that a later run has started or failed. This needs no warehouse."""
    if not _index(site).exists():
        return
    time = shown(now(), site.settings.zone)
    event = f"FAILED at {time}" if has_failed else f"started at {time}, and has not finished"
    notice = (
        f'<body><p id="later" style="{_NOTICE_STYLE}"><b>A later run {event}.</b> The checks below '
        "are of an earlier one. <code>wardcast status</code> says more.</p>"
    )
    page = _index(site).read_text(encoding="utf-8", errors="replace")
    _index(site).write_text(_NOTICE.sub(notice, page, count=1), encoding="utf-8")


def _index(site: Site) -> Path:
    return site.folder / "data_docs" / "index.html"
