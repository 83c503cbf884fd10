"""The morning report: one HTML file, made from what was published, that needs no server."""

import base64
import hashlib
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from orchestration.core import times
from orchestration.core.site import Site
from orchestration.ledger.check_failures import failures_by_cause
from orchestration.ledger.reading import reading
from orchestration.pages.reports import trend_lines, wording
from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.bedside.words import in_ward_words
from scoring.models.day_4 import REVIEW_DAYS
from scoring.registry import MODELS, RISK_MODELS
from scoring.report.templates import html_templates

REPORT_FILE = Path("reports", "morning.html")

_TEMPLATES = html_templates("orchestration.pages.reports", "templates")
_TEMPLATES.globals.update(wording=wording, trend_lines=trend_lines, times=times)
_TEMPLATES.globals.update(models=MODELS, risk_models=RISK_MODELS)
_TEMPLATES.filters.update(
    percent=wording.percent, model_name=wording.model_name, ward_words=in_ward_words
)


def write_morning_report(site: Site, out: Path | None = None) -> Path:
    """Write the last publication, with a warning if it is late or a later run did not publish.

    The file is replaced whole, and only its owner can read it. Returns its path.
    """
    with reading(site) as reader:
        page = _render(_contents(site, reader))
    path = out or site.folder / REPORT_FILE
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        draft.write_text(page, encoding="utf-8", newline="\n")
        draft.replace(path)
    return path


def _render(contents: dict[str, Any]) -> str:
    script = _TEMPLATES.get_template("morning.js").render()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return _TEMPLATES.get_template("morning.html.jinja").render(
        contents, script=script, script_digest=digest
    )


def _contents(site: Site, reader: Reader) -> dict[str, Any]:
    """Read everything that the templates show."""
    settings = site.settings
    (status,) = reader.rows("select * from {reporting}.data_status")
    contents = {
        "status": status,
        "zone": ZoneInfo(status["timezone"] or settings.timezone),
        "is_synthetic": status["is_synthetic"] or settings.demo,
        "written_at": times.now(),
        "takedowns": _takedowns(reader),
    }
    if status["run_id"] is None:
        return contents
    (publication,) = reader.rows("select * from {reporting}.publications where is_shown")
    board = reader.rows("select * from {reporting}.ward_board order by sort_order")
    wards = reader.rows(
        "select * from {reporting}.ward_summary where run_id = :run", run=status["run_id"]
    )
    releases = _releases_shown(reader, board)
    return contents | {
        "publication": publication,
        "board": board,
        "priorities": Counter(row["priority"] for row in board),
        "lines": trend_lines.trend_lines(reader, publication, board),
        "wards": sorted(
            wards, key=lambda ward: (ward["ward"] is None, ward["ward_name"].casefold())
        ),
        "review": sorted(
            (row for row in board if row["review_rank"]), key=lambda row: row["review_rank"]
        ),
        "review_days": REVIEW_DAYS,
        "releases": releases,
        "forecast": reader.rows(
            "select * from {reporting}.bed_forecast where run_id = :run order by horizon_hours",
            run=status["run_id"],
        ),
        "backtests": reader.rows(
            "select * from {reporting}.forecast_backtest where is_shown and is_whole_hospital"
            " order by horizon_hours"
        ),
        "calibration": reader.rows("select * from {reporting}.calibration_status order by model"),
        "discrimination": reader.rows(
            "select * from {reporting}.discrimination_status where has_fallen order by model"
        ),
        "performance": _latest_performance(reader, releases),
        "failed_checks": failures_by_cause(
            reader.rows(
                "select * from {ledger}.quality_results where run_id = :run", run=status["run_id"]
            )
        ),
    }


def _takedowns(reader: Reader) -> dict[tuple[Any, ...], list[Row]]:
    """Return the takedowns, grouped by the command that made them."""
    takedowns = defaultdict(list)
    for row in reader.rows("select * from {reporting}.takedowns order by taken_down_at, model"):
        takedowns[row["kind"], row["taken_down_at"], row["reason"]].append(row)
    return takedowns


def _releases_shown(reader: Reader, board: list[Row]) -> list[Row]:
    """Return the releases behind the board's figures, and not any promoted since the run."""
    shown = {row[f"{model}_release_id"] for row in board for model in RISK_MODELS}
    held = reader.rows(
        "select release_id, model, origin, population from {reporting}.releases order by model"
    )
    return [release for release in held if release["release_id"] in shown]


def _latest_performance(reader: Reader, releases: list[Row]) -> list[Row]:
    latest = {
        row["release_id"]: row
        for row in reader.rows(
            "select * from {reporting}.model_performance where is_everyone and scores_judged > 0"
            " order by period_start"
        )
    }
    return [latest[each["release_id"]] for each in releases if each["release_id"] in latest]
