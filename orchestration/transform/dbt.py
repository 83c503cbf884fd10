"""Running dbt on a site's project, in this process."""

import hashlib
import json
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.version import __version__ as dbt_version
from filelock import FileLock

from orchestration.core.errors import DbtError
from orchestration.core.site import Site
from orchestration.ingest.history import withdrawn_files
from orchestration.transform import mistakes, project
from orchestration.transform.project import Files, Node, as_yaml, is_own
from orchestration.transform.variables import site_variables
from orchestration.warehouse import Warehouse

CACHE_VARIABLE = "WARDCAST_CACHE"
# Parsing connects to nothing. Of a profile, only the engine and the database's name affect it.
_PARSING_TARGETS: dict[str, dict[str, Any]] = {
    "duckdb": {"path": "warehouse.duckdb"},
    "postgres": {"host": "unused", "port": 1, "user": "unused", "password": ""},
    "trino": {"host": "unused", "port": 1, "user": "unused"},
}
_QUIET = ("--log-level", "none")


@dataclass(frozen=True)
class NodeResult:
    unique_id: str
    name: str
    status: str
    seconds: float
    failures: int | None
    message: str
    tested_model: str
    sql: str
    file: str

    @property
    def is_test(self) -> bool:
        return self.unique_id.startswith(("test.", "unit_test."))


def node_results(outcome: dbtRunnerResult) -> list[NodeResult]:
    return [
        NodeResult(
            result.node.unique_id,
            result.node.name,
            str(result.status),
            result.execution_time,
            result.failures,
            result.message or "",
            (getattr(result.node, "attached_node", None) or "").rpartition(".")[2],
            getattr(result.node, "compiled_code", None) or "",
            result.node.original_file_path,
        )
        for result in getattr(outcome.result, "results", [])
    ]


def digest(files: Files, *more: object) -> str:
    hashed = hashlib.sha256(json.dumps(more, sort_keys=True).encode())
    for name, content in files.items():
        hashed.update(name.encode() + hashlib.sha256(content).digest())
    return hashed.hexdigest()


class DbtProject:
    """The project is the site's folder, unless a trial names another for a copy of it."""

    def __init__(self, site: Site, folder: Path | None = None) -> None:
        self._site, self._folder = site, folder or site.folder
        self.own_files = project.own_files(site)
        self._files = self.own_files | project.wardcast_files(site, self.own_files)

    def manifest_file(self) -> Path:
        """Return manifest.json, from which Dagster draws the assets. It needs no connection."""
        parsed = self._cache_folder(self._database)
        if not (parsed / "complete").exists():
            self.parse()
        return parsed / "manifest.json"

    def parse(self) -> None:
        self._parse(self._database)

    @property
    def _database(self) -> str:
        url = self._site.settings.warehouse.url
        return unquote(urlsplit(url).path[1:]) if url else ""

    @cached_property
    def own_nodes(self) -> dict[str, Node]:
        """The site's own models, seeds, tests and macros, by unique id."""
        return {id: node for id, node in self._nodes.items() if is_own(node["original_file_path"])}

    @cached_property
    def upstream_nodes(self) -> dict[str, Node]:
        """Those of the site's own nodes that can change what wardcast's models build."""
        found: set[str] = set()
        reached = self._nodes.keys() - self.own_nodes.keys()
        while reached:
            found |= reached
            parents = [self._nodes[id].get("depends_on", {}) for id in reached & self._nodes.keys()]
            reached = {id for each in parents for ids in each.values() for id in ids} - found
        # dbt finds a macro such as duckdb__median by dispatch, which leaves no edge.
        return {
            id: node
            for id, node in self.own_nodes.items()
            if id in found or (node["resource_type"] == "macro" and "__" in node["name"])
        }

    def run(
        self,
        warehouse: Warehouse,
        arguments: list[str],
        variables: dict[str, Any],
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[NodeResult]:
        """Run dbt in silence, and leave no file."""

        def report(event: Any) -> None:
            if event.info.name == "LogModelResult":
                progress(event.data.index, event.data.total)

        with tempfile.TemporaryDirectory(dir=self._site.state_folder) as scratch:
            options = [*_QUIET, "--no-write-json", "--target-path", scratch]
            outcome = self.invoke(warehouse, [*arguments, *options], variables, [report])
        if outcome.exception:
            raise DbtError(str(outcome.exception))
        return node_results(outcome)

    def raise_first_error(self, results: list[NodeResult]) -> None:
        for result in results:
            if result.status == "error":
                node = self.own_nodes.get(result.unique_id)
                mistakes.refuse_failed(
                    self._site, self.own_nodes, node, result.name, result.message
                )
                raise DbtError(result.message)

    def invoke(
        self,
        warehouse: Warehouse,
        arguments: list[str],
        variables: dict[str, Any],
        callbacks: Sequence[Callable[[Any], None]] = (),
    ) -> dbtRunnerResult:
        """Call only while holding the site's lock, or on a trial's warehouse."""
        target = warehouse.dbt_target()
        manifest = self._parse("" if self._site.is_embedded else target["database"])
        project.write_files(self._folder, {"profiles.yml": project.profile(self._site, target)})
        variables = site_variables(self._site) | {
            "withdrawn_files": withdrawn_files(warehouse),
            "project_folder": self._folder,
            "holds_lock": True,
            **variables,
        }
        try:
            runner = dbtRunner(manifest, list(callbacks))
            return self._call(runner, [*arguments, "--vars", as_yaml(variables)], self._folder)
        finally:
            if self._site.is_embedded:
                self._release_duckdb()

    def serve_docs(self, arguments: list[str]) -> dbtRunnerResult:
        return self._call(dbtRunner(), [*arguments, "--host", "127.0.0.1"], self._folder)

    @cached_property
    def _nodes(self) -> dict[str, Node]:
        manifest = json.loads(self.manifest_file().read_bytes()) if self.own_files else {}
        nodes = manifest.get("nodes", {}) | manifest.get("macros", {})
        return {id: node for id, node in nodes.items() if node["package_name"] == "wardcast"}

    def _cache_folder(self, database: str) -> Path:
        root = Path(os.environ.get(CACHE_VARIABLE) or self._site.state_folder).resolve() / "dbt"
        return root / digest(self._files, dbt_version, self._site.engine, database)[:16]

    def _parse(self, database: str) -> Any:
        """Refresh the project's files, and return its manifest.

        dbt's partial parsing starts again when the profile or the variables change. So parsing has
        its own, which are the same for every run and for every site with the same files.
        """
        parsed, engine = self._cache_folder(database), self._site.engine
        parsed.mkdir(parents=True, exist_ok=True)
        self._site.state_folder.mkdir(exist_ok=True)
        with FileLock(self._site.state_folder / "dbt.lock"), FileLock(parsed / "lock"):
            project.refresh(self._site, self._folder, self._files)
            target = {"type": engine, **_PARSING_TARGETS[engine]}
            target |= {} if self._site.is_embedded else {"database": database or "unused"}
            project.write_files(parsed, {"profiles.yml": project.profile(self._site, target)})
            is_new = not (parsed / "complete").exists()
            writing = "--write-json" if is_new else "--no-write-json"
            arguments = ["parse", *_QUIET, writing, "--target-path", str(parsed)]
            outcome = self._call(dbtRunner(), arguments, parsed)
            if outcome.exception:
                mistakes.refuse_unparsed(self._site, self.own_files, str(outcome.exception))
                raise DbtError(str(outcome.exception))
            if is_new and self.own_files:
                manifest = json.loads((parsed / "manifest.json").read_bytes())
                mistakes.refuse_misplaced(self._site, manifest["nodes"])
            (parsed / "complete").touch()
        return outcome.result

    def _release_duckdb(self) -> None:
        """dbt-duckdb holds its file, and the file's lock, until it connects to another."""
        with tempfile.TemporaryDirectory(dir=self._site.state_folder) as scratch:
            elsewhere = project.profile(self._site, {"type": "duckdb"})
            project.write_files(Path(scratch), {"profiles.yml": elsewhere})
            self._call(dbtRunner(), ["debug", "--connection", *_QUIET], Path(scratch))

    def _call(self, runner: dbtRunner, arguments: list[str], profiles: Path) -> dbtRunnerResult:
        with _interruptible():
            outcome = runner.invoke(
                [
                    *arguments,
                    *("--project-dir", str(self._folder), "--profiles-dir", str(profiles)),
                    *("--target", "site", "--no-send-anonymous-usage-stats"),
                    # A database's error can quote a row, so dbt keeps no log.
                    *("--log-level-file", "none", "--log-path", str(self._site.state_folder)),
                ]
            )
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise outcome.exception
        return outcome


@contextmanager
def _interruptible() -> Iterator[None]:
    """dbt cancels its queries on KeyboardInterrupt alone, which Dagster's handlers do not raise."""
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {
        number: signal.signal(number, signal.default_int_handler)
        for number in ((signal.SIGINT, signal.SIGTERM) if is_main else ())
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
