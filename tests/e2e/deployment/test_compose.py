"""The Compose file as Compose reads it, and its services as plain processes."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest

from orchestration.pages.dashboards.installation import installed
from tests.e2e.dashboards.viewer import signed_in
from tests.e2e.deployment.packages import files_in_wheel, files_to_package
from tests.e2e.job.serving import deliver_recent_patient, wait_for
from tests.e2e.job.wards import NORMAL
from tests.postgres_server import ROOT, PostgresServer, free_port
from tests.sites import SiteUnderTest

DOCKER = ROOT / "docker"


def compose_config(env_file):
    own = Path(sys.prefix, "compose/bin/docker-compose")
    program = [own] if own.exists() else ["docker", "compose"]
    options = ["--file", DOCKER / "compose.yaml", "--env-file", env_file]
    return subprocess.run(
        [*program, *options, "config", "--format", "json"],
        capture_output=True,
        text=True,
        env={name: os.environ[name] for name in ("PATH", "HOME")},
    )


def new_env(folder, name):
    command = ["sh", DOCKER / "new-env.sh", name, "site", "the $input"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def secrets_in(file):
    return dict(re.findall(r"^(\w+)=([0-9a-f]{48})$", file.read_text(), re.MULTILINE))


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compose")
    for name in ("site", "the $input"):
        (folder / name).mkdir()
    assert new_env(folder, "env").returncode == 0
    read = compose_config(folder / "env")
    assert (read.returncode, read.stderr) == (0, "")
    services = json.loads(read.stdout)["services"]
    return SimpleNamespace(folder=folder, services=services, secrets=secrets_in(folder / "env"))


def test_secrets_are_private_unique_and_never_overwritten(deployment):
    folder = deployment.folder
    assert stat.S_IMODE((folder / "env").stat().st_mode) == 0o600
    assert new_env(folder, "env").returncode == 2
    assert secrets_in(folder / "env") == deployment.secrets
    new_env(folder, "other")
    assert len({*deployment.secrets.values(), *secrets_in(folder / "other").values()}) == 14


def test_no_secret_has_a_default(deployment, tmp_path):
    text = (deployment.folder / "env").read_text()
    for name, secret in deployment.secrets.items():
        (tmp_path / "env").write_text(text.replace(secret, ""))
        read = compose_config(tmp_path / "env")
        assert (read.returncode != 0, name in read.stderr) == (True, True)


def test_each_service_gets_only_its_own_secrets(deployment):
    holders = {
        name: {key for key, service in deployment.services.items() if secret in json.dumps(service)}
        for name, secret in deployment.secrets.items()
    }
    assert holders["POSTGRES_PASSWORD"] == {"postgres", "prepare"}
    assert holders["WARDCAST_WAREHOUSE_PASSWORD"] == {"prepare", "daemon"}
    assert holders["WARDCAST_DASHBOARDS_PASSWORD"] == {"prepare", "superset"}


def test_services_are_pinned_checked_on_loopback_and_not_root(deployment):
    services = deployment.services
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3
    assert {name for name in services if "healthcheck" not in services[name]} == {"prepare"}
    assert re.fullmatch(r"postgres:\d+\.\d+-\w+", services["postgres"]["image"])
    assert not services["superset"]["networks"].keys() & services["webserver"]["networks"].keys()

    dockerfile = (DOCKER / "Dockerfile").read_text()
    assert re.search(r"^ARG PYTHON=3\.11\.\d+$", dockerfile, re.MULTILINE)
    assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE)[-1] == "10001:10001"
    assert "USER root" not in dockerfile.partition("FROM base AS wardcast\n")[0]
    for service in services.values():
        if "build" in service:
            assert f"FROM base AS {service['build']['target']}\n" in dockerfile


def test_extras_in_the_file_of_secrets_reach_the_image_build(deployment, tmp_path):
    added = {"WARDCAST_EXTRAS": "sqlserver,trino", "ACCEPT_EULA": "Y"}
    lines = "".join(f"{name}={value}\n" for name, value in added.items())
    (tmp_path / "env").write_text((deployment.folder / "env").read_text() + lines)
    services = json.loads(compose_config(tmp_path / "env").stdout)["services"]
    assert added.items() <= services["daemon"]["build"]["args"].items()
    declared = re.findall(r"^ARG (\w+)", (DOCKER / "Dockerfile").read_text(), re.MULTILINE)
    assert added.keys() <= set(declared)


def test_the_files_that_reach_the_image_build_make_the_wheel(tmp_path):
    for name in re.findall(r"^!(.*)", (DOCKER / "Dockerfile.dockerignore").read_text(), re.M):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, tmp_path / name)
    dockerfile = (DOCKER / "Dockerfile").read_text()
    for pattern in re.findall(r"^COPY (?:--chown\S+ )?(\w\S+)", dockerfile, re.MULTILINE):
        assert list(tmp_path.glob(pattern)), pattern
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--wheel"]
    subprocess.run(build, cwd=tmp_path, check=True, umask=0o022)
    assert files_in_wheel(next(tmp_path.glob("dist/*.whl"))) >= files_to_package()


class Host:
    """Runs a service's own command and variables, with this machine's paths and ports."""

    def __init__(self, deployment, server):
        self.services, self.folder = deployment.services, deployment.folder
        self.ports = {"3000": free_port(), "8088": free_port()}
        self.site = SiteUnderTest(self.folder / "site")
        self.site.input = self.folder / "the $input"
        self._superset = installed(self.site, print).python.parent
        self._swaps = {
            "/site": self.site.folder,
            "/input": self.site.input,
            "/dashboards": self.folder,
            "/app": DOCKER,
            "/tmp": self.folder,
            "postgres:5432": f"127.0.0.1:{server.port}",
            "0.0.0.0": "127.0.0.1",
            **self.ports,
        }

    def _local(self, text):
        pattern = r"^/\w+|\b(postgres:5432|0\.0\.0\.0|3000|8088)\b"
        return re.sub(pattern, lambda found: str(self._swaps[found.group()]), text)

    def start(self, name, command=None, more=()):
        service = self.services[name]
        command = command or [*(service.get("entrypoint") or []), *(service.get("command") or [])]
        programs = self._superset if name == "superset" else Path(sys.executable).parent
        variables = {
            "PATH": f"{programs}:/usr/bin:/bin",
            "PYTHONPATH": str(ROOT),
            "WARDCAST_CACHE": os.environ["WARDCAST_CACHE"],
            **{key: self._local(text) for key, text in service["environment"].items()},
        }
        if name == "superset":
            variables["PYTHONPYCACHEPREFIX"] = str(self._superset.parents[1] / "bytecode")
        folder = self._local(service.get("working_dir", "/tmp"))
        return subprocess.Popen([*map(self._local, command), *more], env=variables, cwd=folder)

    def is_healthy(self, name):
        return self.start(name, self.services[name]["healthcheck"]["test"][1:]).wait() == 0

    @contextmanager
    def running(self, name):
        with self.start(name) as process:
            try:
                wait_for(lambda: process.poll() is not None or self.is_healthy(name), 900, pause=20)
                assert process.poll() is None
                yield
            finally:
                process.terminate()


@pytest.fixture
def server(deployment):
    """As the image leaves it: one database, and an administrator who needs a password."""
    server = PostgresServer()
    password = deployment.secrets["POSTGRES_PASSWORD"]
    with psycopg.connect(server.url("postgres"), autocommit=True) as connection:
        connection.execute(f"create role postgres superuser login password '{password}'")
        connection.execute("create database wardcast owner postgres")
    with psycopg.connect(server.url("postgres"), user="postgres", autocommit=True) as connection:
        connection.execute("alter role wardcast rename to unused")
        for setting in deployment.services["postgres"]["command"][2::2]:
            connection.execute(f"alter system set {setting}")
    (server.folder / "data/pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
    server.stop()
    server.start()
    yield server
    server.remove()


@pytest.mark.slow
def test_the_services_work_together_as_plain_processes(deployment, server, tmp_path):
    host, secrets = Host(deployment, server), deployment.secrets

    def rows(role, variable, database, query):
        url = f"postgresql://{role}@127.0.0.1:{server.port}/{database}"
        with psycopg.connect(url, password=secrets[variable]) as connection:
            return connection.execute(query).fetchall()

    def as_administrator(database, query):
        return rows("postgres", "POSTGRES_PASSWORD", database, query)

    assert host.start("prepare").wait() == 2
    options = ["--timezone", "Europe/London", "--population", "all_adults"]
    assert host.start("prepare", more=options).wait() == 0
    assert host.start("prepare").wait() == 0
    host.site.edit_settings("settle_seconds = 120", "settle_seconds = 5")
    # The first start is before any run. The second finds its own tables, and a new password.
    with host.running("superset"):
        host.services["superset"]["environment"]["WARDCAST_SUPERSET_PASSWORD"] = "changed"

    with ExitStack() as stack:
        for name in ("daemon", "webserver"):
            stack.enter_context(host.running(name))
        deliver_recent_patient(host.site, "planted", NORMAL)
        request = urllib.request.Request(
            f"http://127.0.0.1:{host.ports['3000']}/graphql",
            json.dumps(
                {"query": "{ runsOrError { ... on Runs { results { status } } } }"}
            ).encode(),
            {"Content-Type": "application/json"},
        )
        wait_for(lambda: b"SUCCESS" in urllib.request.urlopen(request).read(), 600, pause=5)
    assert as_administrator("dagster", "select distinct status from runs") == [("SUCCESS",)]
    assert host.start("daemon", ["wardcast", "status", "--check"]).wait() == 0

    url = f"http://127.0.0.1:{host.ports['8088']}"
    with host.running("superset"), signed_in(url, "changed") as viewer:
        assert "planted" in str(viewer.every_tab("bed-manager"))
    assert as_administrator("superset", "select count(*) from dashboards") == [(4,)]
    kept = "select count(*) from key_value where resource = 'superset_metastore_cache'"
    assert as_administrator("superset", kept) == [(0,)]

    superusers = "select rolname from pg_roles where rolsuper order by rolname"
    assert as_administrator("wardcast", superusers) == [("postgres",), ("unused",)]
    for database, table in {"wardcast": "marts.census", "dagster": "runs"}.items():
        with pytest.raises(psycopg.Error, match="permission denied"):
            rows("wardcast_dashboards", "WARDCAST_DASHBOARDS_PASSWORD", database, f"table {table}")
    written = [path.read_bytes() for path in host.site.folder.rglob("*") if path.is_file()]
    written.append((server.folder / "log").read_bytes())
    assert not [name for name in secrets if any(secrets[name].encode() in each for each in written)]
