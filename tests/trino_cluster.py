"""A throwaway Trino cluster on loopback: one coordinator and two workers, over Iceberg tables."""

import os
import shutil
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

import requests
import trino

from tests.postgres_server import ROOT, free_port

PROGRAMS = Path(os.environ.get("WARDCAST_TRINO", ROOT / ".trino"))
WORKERS = ("worker_1", "worker_2")
# Small queries on few cores: the optimising compiler and parallel collectors would cost most.
_JAVA = [
    *("-Xmx3G", "-Xmn1G", "-XX:+UseSerialGC"),
    *("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512M"),
]
_ACTIVE_NODES = "select node_id from system.runtime.nodes where state = 'active'"


class TrinoCluster:
    def __init__(self, remembered_minutes=2):
        """Trino's upkeep of past statements costs the square of their number, so few are kept."""
        self.remembered_minutes = remembered_minutes
        self.home = PROGRAMS / "opt" / "trino-server"
        assert self.home.exists(), "Trino is not installed: `make test-all` installs it"
        self.folder = Path(tempfile.mkdtemp(prefix="wardcast-trino-"))
        self.transfer_folder = self.folder / "transfer"
        self.port = free_port()
        self.processes = {}
        (self.folder / "plugin").mkdir()
        for plugin in ("iceberg", "hive"):
            (self.folder / "plugin" / plugin).symlink_to(self.home / "plugin" / plugin)
        self.start("coordinator", *WORKERS)

    def start(self, *nodes):
        for node in nodes:
            folder = self._configure(node)
            with (folder / "log").open("a") as log:
                self.processes[node] = subprocess.Popen(
                    [
                        PROGRAMS / "bin" / "java",
                        *_JAVA,
                        *("-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8"),
                        # A zone that no test's site uses, to show that it changes nothing.
                        "-Duser.timezone=Pacific/Auckland",
                        "-Dconfig=etc/config.properties",
                        *("-cp", f"{self.home}/lib/*", "io.trino.server.TrinoServer"),
                    ],
                    cwd=folder,
                    stdout=log,
                    stderr=log,
                )
        self._wait_for_nodes()

    def kill(self, node):
        process = self.processes.pop(node)
        process.kill()
        process.wait()

    def remove(self):
        for node in list(self.processes):
            self.kill(node)
        shutil.rmtree(self.folder)

    def new_warehouse(self):
        """The [warehouse] settings of a new site. Sites share the catalogue, each with a prefix."""
        return {
            "url": f"trino://wardcast@127.0.0.1:{self.port}/iceberg",
            "schema_prefix": f"s{uuid.uuid4().hex[:8]}_",
            "transfer_folder": str(self.transfer_folder),
        }

    def rows(self, sql):
        with trino.dbapi.connect("127.0.0.1", self.port, "wardcast", max_attempts=1) as connection:
            return connection.cursor().execute(sql).fetchall()

    def statements(self):
        """Trino's own record of each statement that it still remembers, by id."""
        answer = requests.get(
            f"http://127.0.0.1:{self.port}/v1/query", headers={"X-Trino-User": "wardcast"}
        )
        answer.raise_for_status()
        return {each["queryId"]: each for each in answer.json()}

    def _wait_for_nodes(self):
        deadline = time.monotonic() + 600
        while time.monotonic() < deadline:
            for node, process in self.processes.items():
                assert process.poll() is None, (self.folder / node / "log").read_text()[-4000:]
            try:
                active = self.rows(_ACTIVE_NODES)
                if sorted(node for (node,) in active) == sorted(self.processes):
                    return
            except (trino.exceptions.Error, trino.exceptions.HttpError, requests.RequestException):
                pass
            time.sleep(1)
        raise AssertionError("Trino did not start")

    def _configure(self, node):
        is_coordinator = node == "coordinator"
        files = {
            "config.properties": {
                "coordinator": str(is_coordinator).lower(),
                "node.id": node,
                "node.environment": "test",
                "node.bind-ip": "127.0.0.1",
                "node.internal-address": "127.0.0.1",
                "http-server.http.port": self.port if is_coordinator else free_port(),
                "http-server.log.enabled": "false",
                "discovery.uri": f"http://127.0.0.1:{self.port}",
                "plugin.dir": self.folder / "plugin",
                # With so few rows, planning and parallel drivers would take most of the time.
                "optimizer.join-reordering-strategy": "NONE",
                "optimizer.optimize-hash-generation": "false",
                "task.concurrency": 1,
                "task.max-writer-count": 1,
                "query.min-expire-age": f"{self.remembered_minutes}m",
                "query.remote-task.max-error-duration": "20s",
                **({"node-scheduler.include-coordinator": "false"} if is_coordinator else {}),
            },
            "catalog/iceberg.properties": {
                "connector.name": "iceberg",
                "iceberg.extended-statistics.enabled": "false",
                "iceberg.table-statistics-enabled": "false",
                "iceberg.catalog.type": "TESTING_FILE_METASTORE",
                "hive.metastore.catalog.dir": (self.folder / "iceberg").as_uri(),
            },
            "catalog/hive.properties": {
                "connector.name": "hive",
                "hive.metastore": "file",
                "hive.metastore.catalog.dir": (self.folder / "hive").as_uri(),
                "hive.security": "allow-all",
            },
        }
        for name, properties in files.items():
            path = self.folder / node / "etc" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        return self.folder / node
