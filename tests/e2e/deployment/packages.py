"""The files that an installation must have: code, SQL, seeds, templates and releases."""

import subprocess
from zipfile import ZipFile

from tests.postgres_server import ROOT

PACKAGES = ("orchestration/", "scoring/", "dbt_project/")
_SUPERSET = "docker/superset/"


def files_to_package():
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.check_output([*command, *PACKAGES, _SUPERSET], cwd=ROOT, text=True)
    names = [name for name in listed.split("\0") if (ROOT / name).is_file()]
    assert "dbt_project/dbt_project.yml" in names
    return {name.replace(_SUPERSET, "orchestration/pages/dashboards/superset/") for name in names}


def files_in_wheel(wheel):
    with ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if name.startswith(PACKAGES)}
