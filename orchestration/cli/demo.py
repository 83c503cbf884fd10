"""`wardcast demo`"""

from datetime import UTC, datetime
from pathlib import Path

import click

from orchestration.cli.run import run_and_summarise
from orchestration.errors import ConfigurationError


@click.command("demo")
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="demo")
@click.option("--admissions", type=click.IntRange(50, 100_000), default=3000, show_default=True)
@click.option("--seed", type=click.IntRange(0), default=1, show_default=True)
def command(folder: Path, admissions: int, seed: int) -> None:
    """Build a synthetic hospital as a site, and run it."""
    from orchestration.new_site import create_site
    from orchestration.synthetic import Hospital, write_codes, write_extract

    if folder.exists() and any(folder.iterdir()):
        raise ConfigurationError(f"{folder} is not empty. Name a new folder, or remove this one.")
    end = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
    hospital = Hospital(admissions, seed, end)
    site = create_site(
        folder,
        {
            "timezone": hospital.timezone,
            "population": "all_adults",
            "demo": True,
            "input": {"path": "input"},
        },
    )
    click.echo(f"Inventing a hospital with {admissions:,} admissions, in {folder}.")
    write_codes(site.codes_file)
    write_extract(hospital, site.input_folder, until=end)
    run_and_summarise(site, None)
    prefix = f"  wardcast --site {folder}"
    click.echo(
        f"\nWhere to look:\n{prefix} status\n"
        f'{prefix} sql "select admission_id, ward, news2_points, dynamic_48h_rank'
        ' from reporting.ward_board order by sort_order limit 20"\n'
        f"{prefix} explain ADMISSION_ID\n{prefix} serve"
    )
