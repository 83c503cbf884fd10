"""`wardcast quality`"""

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError, NothingYetError
from orchestration.core.text import plain
from orchestration.core.times import shown
from orchestration.ledger.reading import reading


@click.group("quality")
def command() -> None:
    """See what the checks found in the feeds, and accept a real change."""


@command.command("list")
def list_findings() -> None:
    """List every fault in the feeds' history, newest last, and what has been accepted."""
    from orchestration.steps.quality.history import (
        FINDINGS_OF_RUN,
        LAST_CHECKED_RUN,
        REVERSALS_OF_RUN,
    )
    from orchestration.steps.quality.messages import describe, symptom
    from scoring.feeds.causes import group_by_cause, name_of
    from scoring.feeds.findings import Finding, distinct_faults

    site = current_site()
    zone = site.settings.zone
    with reading(site) as reader:
        runs = reader.rows(LAST_CHECKED_RUN)
        if not runs:
            raise NothingYetError
        rows = reader.rows(FINDINGS_OF_RUN, run=runs[0]["run_id"])
        reversals = reader.rows(REVERSALS_OF_RUN, run=runs[0]["run_id"])
        accepted = reader.rows("select * from {reporting}.quality_acceptances order by 1")
    names = {row["finding"] for row in accepted}
    findings = distinct_faults([Finding.from_row(row) for row in rows])
    lines = []
    for group in group_by_cause(findings):
        if unaccepted := [finding for finding in group if finding.name not in names]:
            state = "going on" if group[0].ended is None else "ended"
            lines.append(f"{name_of(group)} ({state}): {describe(group, zone)}")
            if len(group) > 1:
                lines += [f"    {each.name}: {symptom(each, zone)}" for each in unaccepted]
    lines += [
        f"{row['finding']}: {row['message']}" for row in reversals if row["finding"] not in names
    ]
    lines = lines or [f"Run {runs[0]['run_id']} has no finding to act on."]
    lines += [
        f"{row['finding']} (accepted by {row['made_by']}, {shown(row['made_at'], zone)}): "
        + row["reason"]
        for row in accepted
    ]
    click.echo("\n".join(map(plain, lines)))
    click.echo(f"Every check of the latest run: {site.folder / 'data_docs' / 'index.html'}")


@command.command("accept")
@click.argument("names", metavar="FINDING...", nargs=-1, required=True)
@click.option("--reason", required=True, help="Why the data is right as it is, for the record.")
def accept(names: tuple[str, ...], reason: str) -> None:
    """Accept findings or groups as real changes. The next run gives back the withheld scores.

    Never accept a wrong unit or lost rows: the scores would be wrong. Deliver the rows again.
    """
    from orchestration.steps.access import writing
    from orchestration.steps.quality import history
    from orchestration.steps.scores.discredited import clear_marks

    if not reason.strip():
        raise ConfigurationError("The reason is empty. Say why the change is real.")
    with writing(current_site()) as warehouse:
        for name in dict.fromkeys(names):
            for acceptance in history.accept(warehouse, name, reason.strip()):
                clear_marks(warehouse, acceptance)
    click.echo("Accepted. `wardcast run` gives back the scores that were withheld for it.")
