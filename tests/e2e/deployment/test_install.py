"""Installing outside the checkout, and running the demo with no rights and no network."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.e2e.deployment.packages import PACKAGES, files_in_wheel, files_to_package
from tests.postgres_server import ROOT
from tests.sites import SiteUnderTest

IS_ROOT = os.geteuid() == 0
NOBODY = pwd.getpwnam("nobody")
CONFINED = (
    f"unshare --net setpriv --reuid {NOBODY.pw_uid} --regid {NOBODY.pw_gid} --clear-groups"
    if IS_ROOT
    else "unshare --net --map-current-user"
).split()
PROOF = """
import os, sys, orchestration
assert os.geteuid() != 0
assert not any(line.strip() for line in open("/proc/net/route").readlines()[1:])
assert orchestration.__file__.startswith(sys.prefix)
assert not os.access(orchestration.__path__[0], os.W_OK)
assert not os.access(os.environ["HOME"], os.W_OK)
from orchestration.pages.dashboards import SUPERSET_FOLDER
assert (SUPERSET_FOLDER / "superset_config.py").is_file()
"""


def run(*command, **options):
    # Tests that call `wardcast` in this process have made its mask private.
    ended = subprocess.run(command, capture_output=True, text=True, umask=0o022, **options)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def uv(*arguments):
    run(sys.executable, "-m", "uv", "--quiet", "--no-python-downloads", *arguments)


@pytest.fixture(scope="module")
def python():
    """This interpreter may be in a folder that other users cannot enter."""
    if not shutil.which("unshare") or subprocess.run([*CONFINED, "true"]).returncode:
        pytest.skip("This account cannot make a network namespace")
    check = "import sys; assert sys.version_info >= (3, 11)"
    for candidate in (Path(sys.executable).resolve(), "/usr/bin/python3"):
        tried = subprocess.run([*CONFINED, "env", candidate, "-c", check], capture_output=True)
        if not tried.returncode:
            return candidate
    pytest.skip("No Python 3.11 or later is open to other users")


@pytest.fixture(scope="module")
def place():
    """Unlike pytest's own folders, other users can enter it."""
    with tempfile.TemporaryDirectory(prefix="wardcast-install-") as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "work").mkdir()
        if IS_ROOT:
            shutil.chown(folder / "work", NOBODY.pw_uid)
        yield folder


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def test_the_wheel_carries_every_file_of_the_packages(wheel):
    assert files_in_wheel(wheel) == files_to_package()


def git_url(scratch):
    """A repository of the working tree, so that changes are tested before they are committed."""
    git = ["git", "--git-dir", scratch / ".git", "--work-tree", ROOT]
    run("git", "init", scratch)
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test")
    return f"git+{scratch.as_uri()}"


def test_a_git_url_installs_the_same_files(tmp_path):
    target = tmp_path / "installed"
    uv("pip", "install", "-p", sys.executable, "--no-deps", "--target", target, git_url(tmp_path))
    files = [str(path.relative_to(target)) for path in target.rglob("*") if path.is_file()]
    assert {name for name in files if name.startswith(PACKAGES)} == files_to_package()


def test_the_demo_runs_from_a_read_only_installation(wheel, python, place):
    installed, work = place / "wardcast", place / "work"
    uv("venv", "--python", python, installed)
    uv("pip", "install", "-p", installed, "-c", ROOT / "requirements.txt", wheel)
    # Its files are links to uv's cache, so only folders are changed. Under root, none is nobody's.
    run("find", installed, "-type", "d", "-exec", "chmod", "a-w", "{}", "+")
    variables = {
        "PATH": f"{installed}/bin:/usr/bin:/bin",
        "HOME": str(installed),
        "PYTHONPYCACHEPREFIX": str(work / "bytecode"),
    }
    try:
        run(*CONFINED, "python", "-c", PROOF, cwd=work, env=variables)
        demo = ["wardcast", "demo", "site", "--admissions", "50", "--days", "1"]
        output = run(*CONFINED, *demo, cwd=work, env=variables)
    finally:
        run("find", installed, "-type", "d", "-exec", "chmod", "u+w", "{}", "+")
    assert Path(output.split()[-1]).is_file()
    site = SiteUnderTest(work / "site")
    assert site.rows("select status from runs") == [{"status": "published"}] * 2
    assert site.value("select count(points) from scores where model = 'news2'") > 0
