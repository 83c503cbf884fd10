"""`wardcast thresholds`"""

from typing import TYPE_CHECKING, Any

import click

from orchestration.cli.output import current_site
from orchestration.cli.studies import checked, options_of
from orchestration.core.text import progress, table
from scoring.board.thresholds import BoardSettings
from scoring.disclosure import SMALLEST_CELL, counted
from scoring.fitting.options import Scope

if TYPE_CHECKING:
    from scoring.fitting.workload import Priority, Replay, Workload

_RULES: dict["Priority", tuple[str, str]] = {
    "high": ("High priority", "NEWS2 of 7 or more"),
    "raised": ("High or raised priority", "NEWS2 of 5 or more, or an item that scores 3"),
}
_RISKS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3)
_HEADERS = ["patient-days", "a day", "deaths caught", "missed", "warning"]


@click.command("thresholds")
@click.option(
    "--per-day",
    type=click.IntRange(1),
    metavar="N",
    help="Also find the bands that flag no more patients a day than this.",
)
@options_of(Scope)
def command(per_day: int | None, **given: Any) -> None:
    """Show what each band of the board would flag, catch and miss on this site's history."""
    site, scope = current_site(), checked(Scope, given)
    from orchestration.admin.fitting import studies
    from scoring.fitting.workload import NEVER, lowest_risks

    replay, release = studies.replay_board(site, scope, progress())
    cohort, now = replay.cohort, lowest_risks(site.settings.board)
    basis = f"{release.release_id} and NEWS2" if release else "NEWS2 alone, with no 48-hour risk"
    click.echo(
        f"The board's rule, by {basis}, on {counted(len(cohort))} patient-days of "
        f"{counted(cohort.admissions)} admissions{' that it was not fitted to' * bool(release)}, "
        f"with {counted(cohort.deaths)} deaths.\nA usual day has {replay.census:,.0f} patients. "
        f"{replay.share_unscored:.0%} of the patient-days had no score, and are not counted as "
        "flagged.\nA death is caught if it was flagged in its last 48 hours. The warning is the "
        "median time from the first of its unbroken flags."
    )
    for priority, (name, by_news2) in _RULES.items():
        risks = sorted({*_RISKS, now[priority]}) if release else []
        rows = [
            [
                f"{risk * 100:g}%" + " (now)" * (risk == now[priority]),
                *_cells(replay.workload(priority, risk)),
            ]
            for risk in risks
        ]
        rows.append(["NEWS2 alone", *_cells(replay.workload(priority, NEVER))])
        click.echo(f"\n{name}: {by_news2}, or a risk from {priority}_risk")
        click.echo(table(rows, [f"{priority}_risk", *_HEADERS]))
    for priority, (name, _) in _RULES.items():
        rows = [
            [group, *_cells(replay.workload(priority, now[priority], members))]
            for group, members in replay.subgroups()
        ]
        click.echo(f"\n{name} now, by subgroup\n{table(rows, ['', *_HEADERS])}")
    if per_day:
        click.echo(f"\nFor a team that can see {per_day:,} patients a day")
        for priority in _RULES:
            click.echo(_advice(replay, priority, per_day, site.settings.board, bool(release)))


def _cells(found: "Workload") -> list[str]:
    flagged = [f"{found.share_flagged:.1%}", f"{found.flagged_a_day:,.1f}"]
    if found.deaths < SMALLEST_CELL:
        return [*flagged, "too few to show", "", ""]
    warning = f"{found.warning_hours:.0f} h" if found.caught else ""
    return [
        *flagged,
        f"{found.caught / found.deaths:.0%}",
        counted(found.deaths - found.caught),
        warning,
    ]


def _advice(
    replay: "Replay", priority: "Priority", per_day: int, now: BoardSettings, has_risks: bool
) -> str:
    from scoring.fitting.workload import NEVER

    name, lowest = _RULES[priority][0], replay.lowest_risk_for(priority, per_day)
    if lowest is None or not has_risks:
        alone = replay.workload(priority, NEVER).flagged_a_day
        return f"{name}: NEWS2 alone flags {alone:,.1f} a day, which no setting can lower."
    _, a_day, caught, *_ = _cells(replay.workload(priority, lowest))
    other = ""
    if priority == "high" and lowest <= now.raised_risk:
        other = " raised_risk must then be lower still."
    elif priority == "raised" and lowest >= now.high_risk:
        other = " high_risk must then be higher still."
    return (
        f"{name}: set {priority}_risk = {lowest:g} under [board], to flag {a_day} a day "
        f"(deaths caught: {caught}).{other}"
    )
