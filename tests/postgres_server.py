"""A throwaway PostgreSQL server on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg

ROOT = Path(__file__).parent.parent


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def programs_folder():
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *ROOT.glob(".postgres/bin/initdb")]
    initdb = found[0] if found else shutil.which("initdb")
    assert initdb, "PostgreSQL is not installed: `make test` installs it"
    return Path(initdb).resolve().parent


class PostgresServer:
    def __init__(self, durable=False, inside=None):
        """`durable` keeps the default of syncing to disk, which benchmarks must pay for."""
        self.durable = durable
        self.folder = Path(tempfile.mkdtemp(prefix="wardcast-postgres-", dir=inside))
        self.port = free_port()
        self.databases = set()
        self._templates = count()
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-U", "wardcast", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()

    def _run(self, program, *arguments):
        command = [programs_folder() / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, capture_output=True, user=self.user, cwd=self.folder)

    def start(self):
        # A zone that no test's site uses, to show that the server's own changes nothing.
        options = (
            f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync={self.durable}"
            " -c timezone=Pacific/Auckland"
        )
        self._run("pg_ctl", "-w", "-l", self.folder / "log", "-o", options, "start")

    def stop(self, mode="fast"):
        self._run("pg_ctl", "-w", "-m", mode, "stop")

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"postgresql://wardcast@127.0.0.1:{self.port}/{database}"

    def execute(self, statement, database="postgres"):
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, template="template1", name=None):
        """Return a new database's URL. Names are reused, since dbt parses again for each one."""
        name = name or next(f"site_{n}" for n in count() if f"site_{n}" not in self.databases)
        self.execute(f"create database {name} template {template}")
        self.databases.add(name)
        return self.url(name)

    def drop(self, database):
        self.execute(f"drop database if exists {database} with (force)")
        self.databases.remove(database)

    def make_template(self, database):
        """Keep a database for copying, under a name that is returned, and free its own."""
        name = f"template_{next(self._templates)}"
        self.execute(f"alter database {database} rename to {name}")
        self.databases.remove(database)
        return name

    def dump(self, database):
        """Return a database as plain SQL."""
        return self._client("pg_dump", "--no-owner", self.url(database))

    def restore(self, dump):
        """Load a file of plain SQL into a new database, and return its URL."""
        url = self.new_database()
        self._client("psql", "-qX1", "-v", "ON_ERROR_STOP=1", "-f", dump, "-c", "analyze", url)
        return url

    def _client(self, program, *arguments):
        command = [programs_folder() / program, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
