"""`wardcast status`"""

import json
import sys
from collections import Counter
from typing import Any

import click

from orchestration.admin.alerts.health import (
    PROBLEMS,
    Health,
    check_health,
    health_of,
    in_utc,
    read_health,
)
from orchestration.admin.alerts.record import Record, read_record, unsent_alerts
from orchestration.cli.output import current_site
from orchestration.core.errors import NothingYetError
from orchestration.core.site import Site
from orchestration.core.text import plain, table
from orchestration.core.times import duration, hours_between, now, shown
from orchestration.ledger.check_failures import failures_by_cause
from orchestration.ledger.reading import reading
from orchestration.warehouse.reader import Reader
from scoring.registry import MODELS, RISK_MODELS

_ADVICE = {
    "suspended": "`wardcast resume`, once the results can be trusted again.",
    "taken_down": "`wardcast run` replaces the figures that were taken down.",
    "withheld": "mend the feed, and `wardcast run`. `wardcast quality list` gives each fault. For "
    "a feed that cannot be had, `wardcast alerts acknowledge withheld`.",
    "miscalibrated": "a model's risks do not match outcomes. See reporting.model_performance.",
    "discrimination_fell": "a model ranks patients less well than it did. See "
    "reporting.model_performance.",
    "unmonitored": "monitoring failed. The message above says how to find out why.",
}


@click.command("status")
@click.option("--check", is_flag=True, help="Print one line, and exit with 1 if anything is wrong.")
@click.option("--json", "as_json", is_flag=True, help="The same as --check, in JSON.")
def command(check: bool, as_json: bool) -> None:
    """Show the last run, its age, checks, census and releases."""
    site = current_site()
    record = read_record(site.folder)
    if check or as_json:
        _report_to_monitor(site, record, as_json)
    for sentence in unsent_alerts(record):
        click.echo(sentence + "\n")
    try:
        with reading(site) as reader:
            health = read_health(site, reader, record)
            sections = _sections(site, reader, health)
    except NothingYetError as error:
        health, sections = health_of(site, record, {}, {}), [str(error)]
    click.echo("\n\n".join([*_unrecorded(site, health), *sections]))


def _report_to_monitor(site: Site, record: Record, as_json: bool) -> None:
    health, cause = check_health(site, record)
    sentences = " ".join(PROBLEMS[name] for name in health.problems)
    summary = f"PROBLEM: {sentences}" if sentences else "OK: The data is current."
    click.echo(json.dumps(_document(health, summary), indent=2) if as_json else summary)
    if cause:
        click.echo(f"Error: {cause}", err=True)
    sys.exit(1 if health.problems else 0)


def _document(health: Health, summary: str) -> dict[str, Any]:
    status = health.status
    age = status.get("age_hours")
    return {
        "ok": not health.problems,
        "problems": list(health.problems),
        "acknowledged": [
            name
            for name, condition in health.conditions.items()
            if condition.causes > health.causes[name]
        ],
        "summary": summary,
        "is_running": health.is_running,
        "run_id": status.get("run_id"),
        "as_of": in_utc(status.get("as_of")),
        "age_hours": None if age is None else round(float(age), 2),
        "published_at": in_utc(health.published_at),
        "last_run_id": status.get("last_run_id"),
        "last_run_status": status.get("last_run_status"),
        "last_run_finished_at": in_utc(status.get("last_run_finished_at")),
    }


def _unrecorded(site: Site, health: Health) -> list[str]:
    """Describe the runs that the warehouse does not show: in progress, killed or failed."""
    lines = ["A run is in progress."] if health.is_running else []
    if "interrupted" in health.problems:
        lines.append("The last run was INTERRUPTED. `wardcast run` takes up its work.")
    if failure := health.unrecorded_failure:
        ended = shown(failure.ended_at, site.settings.zone)
        lines.append(f"A run FAILED at {ended}.\n{plain(failure.message)}")
    return lines


def _sections(site: Site, reader: Reader, health: Health) -> list[str]:
    status = health.status
    state = status["state"]
    if state == "never_run":
        raise NothingYetError
    active = {
        row["model"]: f"{row['release_id']} ({row['origin']}, {row['population']})"
        for row in reader.rows(
            "select model, release_id, origin, population from {reporting}.releases where is_active"
        )
    }
    releases = {model: active.get(model, "none") for model in RISK_MODELS}
    publication = describe_publication(site, reader, health)
    sections = [publication, "Releases in use:\n" + table(releases.items())]
    if state in ("blocked", "failed"):
        ended = shown(status["last_run_finished_at"], site.settings.zone)
        sections.insert(
            0,
            f"Run {status['last_run_id']} {state.upper()} at {ended}.\n"
            + plain(status["last_run_message"]),
        )
    if state in ("blocked", "failed") or health.unrecorded_failure:
        advice = "put that right, then `wardcast run`."
    elif state == "late":
        advice = "the scores are old. Deliver a new extract and `wardcast run`."
    elif deadline := health.problems.get("overdue"):
        due = shown(deadline, site.settings.zone)
        advice = f"a publication was due by {due}. Check the schedule, and `wardcast run`."
    elif condition := next((name for name in health.problems if name in _ADVICE), None):
        advice = _ADVICE[condition]
    elif "none" in releases.values():
        advice = "a model with no release gives no risk. `wardcast fit all`, then promote."
    else:
        advice = "nothing. `wardcast serve` runs the job each day."
    return [*sections, f"Next: {advice}"]


def describe_publication(site: Site, reader: Reader, health: Health | None = None) -> str:
    settings = site.settings
    health = health or read_health(site, reader, read_record(site.folder))
    runs = reader.rows("select * from {reporting}.runs where is_shown")
    if not runs:
        return "Nothing has been published yet."
    run = runs[0]
    age = "shifted dates" if settings.input.shifted_dates else f"{duration(run['age_hours'])} old"
    checks = reader.rows(
        "select * from {ledger}.quality_results where run_id = :run", run=run["run_id"]
    )
    lines = [
        f"Run {run['run_id']} was published {duration(hours_between(run['finished_at'], now()))} "
        f"ago, as of {shown(run['as_of'], settings.zone)} ({age})."
        + (" The data is synthetic." if settings.demo else ""),
        f"Checks: {sum(check['passed'] for check in checks)} of {len(checks)} passed.",
        *(f"Warning: {plain(message)}" for message in failures_by_cause(checks)),
        *_conditions(health),
        f"Inpatients: {run['census']:,}",
        *_forecast(reader, run["run_id"]),
    ]
    board = reader.rows("select * from {reporting}.ward_board")
    results = []
    for model in MODELS:
        # A model that was added after the run has no results, and may have no columns yet.
        if counts := Counter(filter(None, (row.get(f"{model}_status") for row in board))):
            totals = (f"{count:,} {status}" for status, count in counts.most_common())
            results.append((model, ", ".join(totals)))
    return "\n".join([*lines, table(results)] if results else lines)


def _conditions(health: Health) -> list[str]:
    return [
        f"{'Problem' if name in health.problems else 'Acknowledged'}: {plain(detail)}"
        for name, condition in health.conditions.items()
        for detail in condition.details
    ]


def _forecast(reader: Reader, run_id: int) -> list[str]:
    rows = reader.rows(
        "select * from {reporting}.bed_forecast where run_id = :run and is_whole_hospital"
        " order by horizon_hours",
        run=run_id,
    )
    if rows and rows[0]["status"] != "forecast":
        return [f"No bed forecast. {rows[0]['reason']}"]
    return [
        "Expected in {horizon_hours} hours: {expected_occupied:,.0f} "
        "(80% interval {occupied_low:,} to {occupied_high:,})".format(**row)
        for row in rows
    ]
