import shutil
import subprocess
import sys

import pytest

from tests.postgres_server import ROOT


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "wardcast.service"
    unit.write_text((ROOT / "docker" / unit.name).read_text().replace("/opt/wardcast", sys.prefix))
    unit.chmod(0o644)
    ended = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    # A setting that systemd does not know gets only a warning.
    faults = [line for line in ended.stderr.splitlines() if unit.name in line]
    assert (ended.returncode, faults) == (0, [])
