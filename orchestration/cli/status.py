"""`wardcast status`"""

from collections import Counter

import click

from orchestration.cli.output import current_site, plain, table
from orchestration.errors import NothingYetError
from orchestration.job.running import unfinished_run
from orchestration.times import duration, hours_between, now, shown
from orchestration.warehouse.reader import Reader, reading
from scoring.catalogue import ITEMS, MODELS


@click.command("status")
def command() -> None:
    """Show the last run, its age, checks, census and releases."""
    site = current_site()
    if unfinished := unfinished_run(site):
        click.echo(unfinished + "\n")
    try:
        with reading(site) as reader:
            click.echo("\n\n".join(_sections(reader)))
    except NothingYetError as error:
        click.echo(error)


def _sections(reader: Reader) -> list[str]:
    (status,) = reader.rows("select * from {reporting}.data_status")
    state = status["state"]
    if state == "never_run":
        raise NothingYetError
    active = {
        row["model"]: f"{row['release_id']} ({row['origin']}, {row['population']})"
        for row in reader.rows(
            "select model, release_id, origin, population from {reporting}.releases where is_active"
        )
    }
    releases = {model: active.get(model, "none") for model in MODELS if model not in ITEMS}
    sections = [describe_publication(reader), "Releases in use:\n" + table(releases.items())]
    if state in ("blocked", "failed"):
        ended = shown(status["last_run_finished_at"], reader.site.settings.zone)
        sections.insert(
            0,
            f"Run {status['last_run_id']} {state.upper()} at {ended}.\n"
            + plain(status["last_run_message"]),
        )
        advice = "put that right, then `wardcast run`."
    elif state == "late":
        advice = "the scores are old. Deliver a new extract and `wardcast run`."
    elif reader.rows("select 1 from {reporting}.calibration_status where is_miscalibrated"):
        advice = "a model's risks do not match outcomes. See reporting.model_performance."
    elif "none" in releases.values():
        advice = "a model with no release gives no risk. `wardcast fit all`, then promote."
    else:
        advice = "nothing. `wardcast serve` runs the job each day."
    return [*sections, f"Next: {advice}"]


def describe_publication(reader: Reader) -> str:
    settings = reader.site.settings
    runs = reader.rows("select * from {reporting}.runs where is_shown")
    if not runs:
        return "Nothing has been published yet."
    run = runs[0]
    age = "shifted dates" if settings.input.shifted_dates else f"{duration(run['age_hours'])} old"
    checks = reader.rows(
        "select passed, message from {reporting}.quality_results where run_id = :run",
        run=run["run_id"],
    )
    lines = [
        f"Run {run['run_id']} was published {duration(hours_between(run['finished_at'], now()))} "
        f"ago, as of {shown(run['as_of'], settings.zone)} ({age})."
        + (" The data is synthetic." if settings.demo else ""),
        f"Checks: {sum(check['passed'] for check in checks)} of {len(checks)} passed.",
        *(f"Warning: {plain(check['message'])}" for check in checks if not check["passed"]),
        *_monitoring_warnings(reader),
        f"Inpatients: {run['census']:,}",
        *_forecast(reader, run["run_id"]),
    ]
    board = reader.rows(
        f"select {', '.join(f'{model}_status' for model in MODELS)} from {{reporting}}.ward_board"
    )
    if board:
        statuses = {model: Counter(row[f"{model}_status"] for row in board) for model in MODELS}
        lines.append(
            table(
                (model, ", ".join(f"{count:,} {status}" for status, count in counts.most_common()))
                for model, counts in statuses.items()
            )
        )
    return "\n".join(lines)


def _monitoring_warnings(reader: Reader) -> list[str]:
    rows = reader.rows(
        "select distinct message from {reporting}.calibration_status"
        " where state in ('miscalibrated', 'failed') order by message"
    )
    return [f"Warning: {row['message']}" for row in rows]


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
