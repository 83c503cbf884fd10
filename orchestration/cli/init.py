"""`wardcast init`"""

import sys
from pathlib import Path
from typing import Any, get_args

import click

from orchestration.core.errors import ConfigurationError
from orchestration.core.settings import Population
from orchestration.core.settings.sections import is_database
from orchestration.ingest.sources import SOURCES

_SQLITE = "sqlite:///"


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--input",
    "input_path",
    metavar="PATH_OR_URL",
    help="The folder of EHR extracts, a database's URL, or warehouse:SCHEMA.",
)
@click.option("--schema", "database_schema", help="The schema of a database's tables.")
@click.option("--timezone", metavar="ZONE", help="The hospital's zone, such as Europe/London.")
@click.option(
    "--population",
    type=click.Choice(get_args(Population)),
    help="Whom the 48-hour and day-4 models score.",
)
@click.option("--source", type=click.Choice(list(SOURCES)), default="native", show_default=True)
@click.option("--warehouse", metavar="URL", help="A PostgreSQL URL. Default: DuckDB inside DIR.")
@click.option("--shifted-dates", is_flag=True, help="The data's dates are not the real ones.")
def command(
    folder: Path,
    input_path: str | None,
    database_schema: str | None,
    timezone: str | None,
    population: str | None,
    source: str,
    warehouse: str | None,
    shifted_dates: bool,
) -> None:
    """Make a site: a folder with a commented wardcast.toml."""
    from orchestration.admin.new_site import create_site

    input_path = input_path or _ask("--input", "Folder of EHR extracts, or a database's URL")
    if not is_database(input_path):
        input_folder = Path(input_path).expanduser()
        if not input_folder.is_dir():
            raise ConfigurationError(
                f"{input_folder} is not a folder. Give --input one that exists."
            )
        input_path = str(input_folder.resolve())
    elif input_path.startswith(_SQLITE):
        input_path = _SQLITE + str(Path(input_path.removeprefix(_SQLITE)).resolve())
    site = create_site(
        folder,
        {
            "timezone": timezone or _ask("--timezone", "Time zone, such as Europe/London"),
            "population": population
            or _ask("--population", "Population", click.Choice(get_args(Population))),
            "input": {
                "path": input_path,
                "database_schema": database_schema,
                "source": source,
                "shifted_dates": shifted_dates or SOURCES[source].shifted_dates,
            },
            "warehouse": {"url": warehouse},
        },
    )
    step = "inspect" if SOURCES[source].needs_inspection else "run"
    click.echo(f"Made the site {site.folder}. Next: wardcast --site {folder} {step}")


def _ask(option: str, question: str, choices: Any = None) -> str:
    if not sys.stdin.isatty():
        raise click.UsageError(f"Missing option '{option}'.")
    return click.prompt(question, type=choices)
