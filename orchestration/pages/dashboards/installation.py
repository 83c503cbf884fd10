"""Superset's own Python environment, since its libraries conflict with the job's."""

import hashlib
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.pages.dashboards import SUPERSET_FOLDER

METADATA_FILE = "superset.db"
_PINS = SUPERSET_FOLDER / "requirements.txt"
# These would reconfigure Superset, or hand it the job's libraries and passwords.
_NOT_INHERITED = ("PYTHON", "SUPERSET", "FLASK", "GUNICORN", "WARDCAST")


@dataclass(frozen=True)
class Installation:
    """Superset's environment. It holds no site's data or secrets, so sites can share it."""

    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / "environment" / "bin" / "python"

    @property
    def empty_metadata(self) -> Path:
        """Superset's tables and roles, which take far longer to create than to copy."""
        return self.folder / METADATA_FILE

    def variables(self, home: Path) -> dict[str, str]:
        return {
            **{
                name: text
                for name, text in os.environ.items()
                if not name.startswith(_NOT_INHERITED)
            },
            "PYTHONPATH": str(SUPERSET_FOLDER),
            "PYTHONPYCACHEPREFIX": str(self.folder / "bytecode"),
            "SUPERSET_HOME": str(home),
            "SUPERSET_CONFIG_PATH": str(SUPERSET_FOLDER / "superset_config.py"),
            "SUPERSET_SECRET_KEY": secrets.token_urlsafe(42),
        }


def installed(site: Site, report: Callable[[str], None]) -> Installation:
    root = Path(os.environ.get("WARDCAST_CACHE") or site.state_folder).resolve()
    key = hashlib.sha256(_PINS.read_bytes() + sys.version.encode()).hexdigest()[:16]
    installation = Installation(root / f"superset-{key}")
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "superset.lock"):
        if not (installation.empty_metadata.exists() and installation.python.exists()):
            _install(installation, report)
    return installation


def _install(installation: Installation, report: Callable[[str], None]) -> None:
    """Install Superset. The metadata file comes last, and so marks a finished installation."""
    shutil.rmtree(installation.folder, ignore_errors=True)
    home = installation.folder / "home"
    home.mkdir(parents=True)
    log = installation.folder / "install.log"

    def run(problem: str, *command: str | Path, variables: dict[str, str] | None = None) -> None:
        with log.open("a") as output:
            ended = subprocess.run(command, stdout=output, stderr=output, env=variables, cwd=home)
        if ended.returncode:
            raise WardcastError(f"{problem} The details are in {log}.")

    report(f"Installing Apache Superset in {installation.folder}. This happens once.")
    uv = (sys.executable, "-m", "uv", "--no-python-downloads")
    python = sys.executable if sys.version_info < (3, 13) else ">=3.11,<3.13"
    run(
        "Superset needs Python 3.11 or 3.12. Put one on the PATH.",
        *(*uv, "venv", "--python", python, installation.python.parents[1]),
    )
    run(
        "Superset could not be installed. Check the disk, and that the package index can be "
        "reached. To use a mirror, set UV_DEFAULT_INDEX.",
        *(*uv, "pip", "install", "--python", installation.python, "--no-deps", "-r", _PINS),
    )
    report("Creating Superset's own tables")
    run(
        "Superset could not create its tables.",
        *(installation.python, "-m", "wardcast_superset"),
        variables=installation.variables(home),
    )
    (home / METADATA_FILE).replace(installation.empty_metadata)
