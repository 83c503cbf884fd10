"""Serving a site's dashboards on loopback."""

import http.client
import os
import secrets
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from orchestration.core.errors import ConfigurationError, WardcastError
from orchestration.core.site import Site
from orchestration.pages.dashboards.bundle import write_bundle
from orchestration.pages.dashboards.database import PASSWORD_VARIABLE, Database, require_readable
from orchestration.pages.dashboards.installation import METADATA_FILE, installed

ACCOUNT = "wardcast"
_HOST = "127.0.0.1"
_START_SECONDS = 600


@dataclass(frozen=True)
class Server:
    url: str
    password_file: Path
    log: Path
    process: subprocess.Popen[bytes]


@contextmanager
def serving(
    site: Site, database: Database, port: int, report: Callable[[str], None]
) -> Iterator[Server]:
    """Start Superset, and yield once it answers. Its tables last only as long as the server."""
    folder = site.state_folder / "superset"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    home, log, password_file = folder / "home", folder / "superset.log", folder / "password"
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "server.lock", timeout=0))
        except Timeout:
            raise WardcastError("This site's dashboards are already being served.") from None
        listener = stack.enter_context(_listen(port))
        port = listener.getsockname()[1]
        require_readable(site, database)
        installation = installed(site, report)

        report("Starting Superset and loading the dashboards")
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        stack.callback(shutil.rmtree, home)
        shutil.copyfile(installation.empty_metadata, home / METADATA_FILE)
        write_bundle(home / "dashboards.zip", site, database)
        variables = installation.variables(home) | {
            "WARDCAST_DASHBOARDS_FILE": str(home / "dashboards.zip"),
            "WARDCAST_SUPERSET_PASSWORD": _password(password_file),
            PASSWORD_VARIABLE: database.password or "",
        }
        process = subprocess.Popen(
            [
                *(installation.python, "-m", "gunicorn", "wardcast_superset:application()"),
                *("--bind", f"fd://{listener.fileno()}", "--threads", "4", "--no-control-socket"),
                *("--timeout", str(_START_SECONDS), "--graceful-timeout", "2"),
            ],
            env=variables,
            cwd=home,
            pass_fds=[listener.fileno()],
            stdout=stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
        )
        stack.callback(process.wait)
        stack.callback(process.terminate)
        listener.close()
        if not _answers(port):
            raise WardcastError(f"Superset did not start. Its messages are in {log}.")
        yield Server(f"http://{_HOST}:{port}", password_file, log, process)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        raise ConfigurationError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. "
            "Choose another with --port."
        ) from None


def _password(file: Path) -> str:
    file.touch(mode=0o600)
    if not file.read_text(encoding="utf-8").strip():
        file.write_text(secrets.token_urlsafe(18) + "\n", encoding="utf-8")
    return file.read_text(encoding="utf-8").strip()


def _answers(port: int) -> bool:
    """Ask for /health. The request waits in the socket's queue until Superset starts or ends."""
    with closing(http.client.HTTPConnection(_HOST, port, timeout=_START_SECONDS)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
        except OSError:
            return False
