"""`wardcast dbt`"""

import re
import sys

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError

_COMMANDS = ("build", "run", "seed", "test", "ls", "list", "compile", "parse", "show", "docs")
_OWN_OPTIONS = re.compile(
    r"(--(project-dir|profiles-dir|profile|target|vars|host|log-path|log-level-file))(=|$)|(-t)"
)


@click.command(
    "dbt", context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False}
)
@click.argument("arguments", nargs=-1, required=True, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run dbt on the site's project: build, run, seed, test, ls, compile, parse, show or docs.

    A build changes the marts and publishes nothing. The next run then rebuilds every patient.
    """
    if arguments[0] not in _COMMANDS:
        raise ConfigurationError(f"Begin with one of these dbt commands: {', '.join(_COMMANDS)}.")
    if arguments[0] == "docs" and arguments[1:2] not in (("generate",), ("serve",)):
        raise ConfigurationError(
            "Use `wardcast dbt docs generate`, then `wardcast dbt docs serve`."
        )
    for argument in arguments:
        if found := _OWN_OPTIONS.match(argument):
            raise ConfigurationError(f"wardcast sets {found[1] or found[4]} itself. Leave it out.")
    site = current_site()
    if arguments[:2] == ("docs", "serve") and not (site.folder / "target/catalog.json").exists():
        raise ConfigurationError("There is nothing to serve. Use `wardcast dbt docs generate`.")

    from orchestration.steps.manual_build import run_dbt

    sys.exit(0 if run_dbt(site, list(arguments)) else 1)
