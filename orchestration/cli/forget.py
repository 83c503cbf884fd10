"""`wardcast forget`"""

import sys

import click

from orchestration.cli.output import current_site
from orchestration.core.text import plain, progress
from orchestration.core.times import shown


@click.command("forget")
@click.argument("patient_id")
@click.option("--in-advance", is_flag=True, help="Accept an id that no stored row has.")
@click.option(
    "--even-if-inpatient", is_flag=True, help="Erase a patient who is still on the ward board."
)
@click.option("--yes", is_flag=True, help="At a terminal, do not ask first.")
def command(patient_id: str, in_advance: bool, even_if_inpatient: bool, yes: bool) -> None:
    """Erase a patient for good, and keep them out of later loads."""
    from orchestration.admin.forgetting import forget

    site = current_site()
    if sys.stdin.isatty() and not yes:
        click.confirm(
            "This erases the patient's records and scores, and they will never be scored or shown "
            "again, even if readmitted. It cannot be undone. Go on?",
            abort=True,
        )
    record, was_asked_before = forget(site, patient_id, in_advance, progress(), even_if_inpatient)
    if was_asked_before:
        when = shown(record["made_at"], site.settings.zone)
        click.echo(f"{plain(record['made_by'])} had already asked for this, at {when}.")
    click.echo(
        "The patient is forgotten. Admissions: {admissions:,}. Input rows: {input_rows:,}. "
        "Rows of features and scores: {derived_rows:,}.".format(**record)
    )
    click.echo(
        f"Keep a copy of {site.erasures_file} away from this machine: loads and restores need it.\n"
        "Not reached: the input itself, backups, and reports or exports saved elsewhere"
        + ("." if site.is_embedded else "; nor the server's write-ahead log.")
    )
