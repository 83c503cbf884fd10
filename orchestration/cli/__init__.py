"""The `wardcast` command. Commands import what they need late, so that each starts quickly."""

import atexit
import codecs
import gc
import importlib
import io
import os
import pkgutil
import sys
from pathlib import Path

import click

from orchestration.core.errors import WardcastError
from orchestration.core.memory import GC_THRESHOLDS


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--site",
    type=click.Path(path_type=Path),
    default=".",
    metavar="DIR",
    help="The site's folder. Default: the current one.",
)
@click.version_option(package_name="wardcast")
@click.pass_context
def wardcast(context: click.Context, site: Path) -> None:
    """In-hospital mortality risk from EHR tables, as a scheduled warehouse job.

    Exit status: 0 done, 1 failed or blocked, 2 wrong usage or configuration.
    """
    context.obj = site


for module in pkgutil.iter_modules(__path__, f"{__name__}."):
    imported = importlib.import_module(module.name)
    for command in getattr(imported, "commands", [getattr(imported, "command", None)]):
        if command:
            wardcast.add_command(command)


def _allow_any_text() -> None:
    """Under an ASCII locale, as cron's often is, arguments, paths and output are UTF-8."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # Python settles this as it starts.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_ascii = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="utf-8" if is_ascii else None, errors="backslashreplace")


def main() -> None:
    _allow_any_text()
    # Everything that wardcast writes may hold patient data.
    os.umask(0o077)
    gc.set_threshold(*GC_THRESHOLDS)
    # Nor need it walk them once more on the way out.
    atexit.register(gc.freeze)
    try:
        wardcast()
    except WardcastError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_status)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        click.echo(f"Error: {cause}. Check the path, its permissions and the disk.", err=True)
        sys.exit(1)
    except Exception as error:
        from orchestration.core.failures import unexpected

        click.echo(f"Error: {unexpected(error, 'The command failed')}", err=True)
        sys.exit(1)
