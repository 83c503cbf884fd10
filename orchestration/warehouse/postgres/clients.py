"""Running PostgreSQL's client programs, pg_dump and pg_restore."""

import os
import shutil
import subprocess

from psycopg.conninfo import make_conninfo

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.settings.sections import PASSWORD_VARIABLE
from orchestration.core.site import Site
from orchestration.warehouse.postgres.server import server_address


def run_client(site: Site, program: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise ConfigurationError(
            f"{program} is not on the PATH. Install PostgreSQL's client programs, in the server's "
            "version."
        )
    password = os.environ.get(PASSWORD_VARIABLE)
    done = subprocess.run(
        [program, "--no-password", f"--dbname={make_conninfo(**server_address(site))}", *arguments],
        env=os.environ | ({"PGPASSWORD": password} if password else {}),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        # Later lines can quote a row.
        cause = done.stderr.partition("\n")[0].rstrip(". ")
        cure = (
            "Restore into a new, empty database, named with --warehouse"
            if "already exists" in cause
            else "Put that right, and try again"
        )
        raise WardcastError(f"{cause}. {cure}.")
