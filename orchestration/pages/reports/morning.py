"""The morning report: one HTML file, made from what was published, that needs no server."""

import base64
import hashlib
import tempfile
from collections import Counter, defaultdict
from datetime import timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger.check_failures import failures_by_cause
from orchestration.ledger.reading import reading
from orchestration.pages.reports import occupancy_chart, trend_lines, wording
from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.bedside.words import in_ward_words
from scoring.models.day_4 import REVIEW_DAYS
from scoring.registry import MODELS, RISK_MODELS
from scoring.report.templates import html_templates

REPORT_FILE = Path("reports", "morning.html")
_TIMELINE_SPAN = timedelta(days=3)

_TEMPLATES = html_templates("orchestration.pages.reports", "templates")
_TEMPLATES.globals.update(wording=wording, trend_lines=trend_lines, occupancy_chart=occupancy_chart)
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
        "written_at": now(),
        "takedowns": _takedowns(reader),
    }
    if status["run_id"] is None:
        return contents
    (publication,) = reader.rows("select * from {reporting}.publications where is_shown")
    board = reader.rows("select * from {reporting}.ward_board order by sort_order")
    totals = reader.rows(
        "select * from {reporting}.ward_summary where run_id = :run", run=status["run_id"]
    )
    by_key = {ward["ward_key"]: ward for ward in totals}
    pressure = reader.rows("select * from {reporting}.ward_pressure order by pressure_order")
    releases = _releases_shown(reader, board)
    return contents | {
        "publication": publication,
        "board": board,
        "priorities": Counter(row["priority"] for row in board),
        "lines": trend_lines.trend_lines(reader, publication, board),
        "timelines": _grouped(_timelines(reader, publication), "admission_id"),
        "wards": [by_key[ward["ward_key"]] | ward for ward in pressure],
        "by_ward": _grouped(board, "ward_key"),
        "hospitals": reader.rows(
            "select * from {reporting}.hospital_pressure order by hospital is null, hospital_name"
        ),
        "outlooks": _grouped(
            reader.rows("select * from {reporting}.occupancy_outlook order by counted_at"),
            "hospital_name",
        ),
        "discharges": _grouped(
            reader.rows("select * from {reporting}.likely_discharges order by place_in_ward"),
            "ward_key",
        ),
        "discharge_backtests": reader.rows(
            "select * from {reporting}.discharge_backtest where is_shown and is_everyone"
            " order by horizon_hours"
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


def _grouped(rows: list[Row], column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return groups


def _timelines(reader: Reader, publication: Row) -> list[Row]:
    return reader.rows(
        "select * from {reporting}.patient_timeline where prediction_time >= :since"
        " and admission_id in"
        " (select admission_id from {ledger}.board_patients where run_id = :run)"
        " order by prediction_time",
        since=publication["as_of"] - _TIMELINE_SPAN,
        run=publication["run_id"],
    )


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
