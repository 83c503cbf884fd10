"""`wardcast demo`"""

from datetime import UTC, date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from orchestration.cli.run import run_and_summarise
from orchestration.cli.studies import summary
from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.core.text import progress
from orchestration.core.times import now
from scoring.registry import RISK_MODELS

if TYPE_CHECKING:
    from scoring.release import Release

# More than a fit's usual quarter, so that the day-4 model has enough deaths to be tested on.
_HELD_OUT_SHARE = 0.4


@click.command("demo")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="demo")
@click.option("--admissions", type=click.IntRange(50, 100_000), default=10_000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
@click.option(
    "--days",
    type=click.IntRange(1, 14),
    default=3,
    show_default=True,
    help="Daily runs to replay once the models are in use.",
)
def command(folder: Path, admissions: int, seed: int, days: int) -> None:
    """Build a synthetic hospital as a site, fit the models, promote those that pass, and run it."""
    from orchestration.admin.new_site import create_site
    from orchestration.pages.reports.morning import REPORT_FILE
    from orchestration.synthetic import Hospital, write_codes, write_extract

    if folder.exists() and any(folder.iterdir()):
        raise ConfigurationError(f"{folder} is not empty. Name a new folder, or remove this one.")
    end = now().replace(tzinfo=UTC, minute=0, second=0, microsecond=0)
    hospital = Hospital(admissions, seed, end)
    site = create_site(
        folder,
        {
            "timezone": hospital.timezone,
            "population": "all_adults",
            "demo": True,
            "holidays": "none",
            "input": {"path": "input"},
        },
    )
    click.echo(f"Inventing a hospital with {admissions:,} admissions, in {folder}.")
    write_codes(site.codes_file)
    since = None
    for day in range(days + 1):
        until = end - timedelta(days=days - day)
        if day:
            click.echo(f"\nDaily run {day} of {days}.")
        write_extract(hospital, site.input_folder, since=since, until=until)
        run_and_summarise(site, until.isoformat())
        if not day:
            _fit_and_promote(site, (until - (until - hospital.start) * _HELD_OUT_SHARE).date())
        since = until
    prefix = f"  wardcast --site {folder}"
    click.echo(
        f"\nWhere to look:\n  {folder / 'reports'}, for each model's report\n{prefix} status\n"
        f'{prefix} sql "select admission_id, ward, news2_points, dynamic_48h_risk'
        ' from reporting.ward_board order by sort_order limit 20"\n'
        f"{prefix} explain ADMISSION_ID\n{prefix} serve\n"
        f"\nStart with the morning report: {site.folder / REPORT_FILE}"
    )


def _fit_and_promote(site: Site, hold_out_from: date) -> None:
    """Promote each model's best candidate that meets every limit."""
    from orchestration.admin.fitting import studies
    from orchestration.ledger.promotion import promote_on_evidence
    from orchestration.steps.access import writing
    from scoring.fitting.options import FitOptions

    click.echo("\nFitting every model, with fewer resamples than `wardcast fit` uses.")
    passed: dict[str, list[Release]] = {model: [] for model in RISK_MODELS}
    for model, variant in (("all", "full"), ("dynamic_48h", "boosted")):
        options = FitOptions(quick=True, hold_out_from=hold_out_from, variant=variant)
        for result in studies.fit(site, model, options, progress()):
            click.echo(summary(result))
            if result.findings.release and not result.findings.refusals:
                passed[result.findings.model].append(result.findings.release)
    for model, candidates in passed.items():
        if not candidates:
            click.echo(f"Not promoted: {model}, since no fit of it met every limit.")
            continue
        best = max(candidates, key=lambda release: release.evidence["held_out"]["auroc"])
        with writing(site) as warehouse:
            promote_on_evidence(site, warehouse, best, None)
        click.echo(f"Promoted {best.release_id}.")
