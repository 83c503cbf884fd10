"""`wardcast backup` and `wardcast restore`"""

from pathlib import Path

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError
from orchestration.core.site import ERASURES_FILE
from orchestration.core.text import progress


@click.command("backup")
@click.argument("folder", type=click.Path(path_type=Path))
def backup(folder: Path) -> None:
    """Copy the site and its warehouse, as of one moment, to a new folder."""
    from orchestration.admin.backup import back_up

    back_up(current_site(), folder)
    click.echo(f"Backed up to {folder}. It holds patient data, so keep it as private as the site.")


@click.command("restore")
@click.argument("folder", type=click.Path(path_type=Path, exists=True, file_okay=False))
@click.option(
    "--erasures",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help=f"The site's newest {ERASURES_FILE}. Whoever it lists is erased again.",
)
@click.option(
    "--none-forgotten-since", is_flag=True, help="No one was forgotten after the backup was made."
)
@click.option(
    "--withdrawals",
    type=click.Path(path_type=Path, exists=True, dir_okay=False),
    help="The site's newest withdrawals.json, if it is neither in the site nor beside the backup.",
)
@click.option(
    "--none-withdrawn-since", is_flag=True, help="No load was withdrawn after the backup was made."
)
@click.option("--warehouse", metavar="URL", help="An empty PostgreSQL database to restore into.")
@click.pass_obj
def restore(
    target: Path,
    folder: Path,
    erasures: Path | None,
    none_forgotten_since: bool,
    withdrawals: Path | None,
    none_withdrawn_since: bool,
    warehouse: str | None,
) -> None:
    """Make the site that --site names from a backup."""
    if not (erasures or none_forgotten_since):
        raise ConfigurationError(
            "A backup holds the patients who were forgotten after it was made. Name the site's "
            f"newest {ERASURES_FILE} with --erasures or, if there are none, add "
            "--none-forgotten-since."
        )
    from orchestration.admin import backup

    site = backup.restore(
        folder, target, erasures, warehouse, progress(), withdrawals, none_withdrawn_since
    )
    grants = "" if site.is_embedded else " Give readers their rights again with `wardcast roles`."
    click.echo(
        f"Restored {site.folder}.{grants} Deliver again any input that came after the backup, then "
        "use `wardcast run`."
    )


commands = [backup, restore]
