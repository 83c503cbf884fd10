"""Running the dbt project in this process, from a manifest that is parsed once and kept."""

import hashlib
import json
import os
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner, dbtRunnerResult
from dbt.contracts.graph.manifest import Manifest
from dbt.contracts.graph.nodes import SeedNode
from dbt.version import __version__ as dbt_version
from dbt_common.events.base_types import EventMsg

from orchestration.core.errors import DbtError
from orchestration.core.site import Site
from orchestration.ingest.history import withdrawn_files
from orchestration.ingest.identity import source_variables
from orchestration.transform.assembly import assemble, site_files
from orchestration.transform.site_sql import refuse_mistake, refuse_unparsed
from orchestration.warehouse import Warehouse

PROJECT_FOLDER = Path(__file__).parents[2] / "dbt_project"
CACHE_VARIABLE = "WARDCAST_CACHE"
# Parsing connects to nothing, so it needs only an output of the right type.
_PARSING_TARGETS: dict[str, dict[str, Any]] = {
    "duckdb": {"type": "duckdb", "path": ":memory:"},
    "postgres": {
        "type": "postgres",
        **dict.fromkeys(["host", "user", "password", "database"], "unused"),
        "port": 5432,
    },
    "trino": {"type": "trino", **dict.fromkeys(["host", "user", "database"], "unused"), "port": 80},
}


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

    @property
    def is_test(self) -> bool:
        return self.unique_id.startswith("test.")


@cache
def project_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(PROJECT_FOLDER.rglob("*")):
        if path.suffix in (".sql", ".yml", ".csv", ".md"):
            digest.update(path.relative_to(PROJECT_FOLDER).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()


class DbtProject:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._adapter = site.engine
        self._graph_variables = {
            "source": site.settings.input.source,
            "schema_prefix": site.settings.warehouse.schema_prefix,
        }
        self._source_variables = source_variables(site)
        self._site_files = site_files(site)

    def manifest_file(self) -> Path:
        """manifest.json, from which Dagster draws the assets."""
        return self._parsed_folder() / "manifest.json"

    def _parsed_folder(self) -> Path:
        """The project with this site's source alone, and its manifest."""
        # Only these may change the graph or its names. All other variables apply at compile time.
        key = json.dumps(
            [project_digest(), dbt_version, self._adapter, self._graph_variables, self._site_files]
        )
        root = Path(os.environ.get(CACHE_VARIABLE) or self._site.state_folder) / "dbt"
        folder = root / hashlib.sha256(key.encode()).hexdigest()[:16]
        if not (folder / "manifest.json").exists():
            root.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=root) as scratch:
                draft = Path(scratch, "project")
                assemble(PROJECT_FOLDER, draft, self._site.settings.input.source, self._site_files)
                target = _PARSING_TARGETS[self._adapter]
                try:
                    self._invoke(dbtRunner(), ["parse"], draft, Path(scratch), target, {})
                except DbtError as error:
                    refuse_unparsed(self._site, str(error))
                    raise
                for name in ("partial_parse.msgpack", "manifest.json"):
                    Path(scratch, name).replace(draft / name)
                # Another process may have been quicker.
                with suppress(OSError):
                    draft.rename(folder)
        return folder

    def run(
        self,
        warehouse: Warehouse,
        arguments: list[str],
        variables: dict[str, Any],
        progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> list[NodeResult]:
        target = warehouse.dbt_target()
        project = self._parsed_folder()
        manifest = Manifest.from_msgpack((project / "partial_parse.msgpack").read_bytes())
        variables = {"withdrawn_files": withdrawn_files(warehouse), **variables}
        for node in [*manifest.nodes.values(), *manifest.sources.values()]:
            node.database = target["database"]
            if isinstance(node, SeedNode):
                node.root_path = str(PROJECT_FOLDER)
        manifest.build_flat_graph()

        def report(event: EventMsg) -> None:
            if event.info.name == "LogModelResult":
                progress(event.data.index, event.data.total)

        with tempfile.TemporaryDirectory(dir=self._site.state_folder) as scratch:
            runner = dbtRunner(manifest, [report])
            arguments = [*arguments, "--no-write-json"]
            outcome = self._invoke(runner, arguments, project, Path(scratch), target, variables)
        for result in outcome.result:
            if result.status == "error":
                refuse_mistake(self._site, result.node.name, result.message or "")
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
            )
            for result in outcome.result
        ]

    def _invoke(
        self,
        runner: dbtRunner,
        arguments: list[str],
        project: Path,
        scratch: Path,
        target: dict[str, Any],
        variables: dict[str, Any],
    ) -> Any:
        variables = self._graph_variables | self._source_variables | variables
        output = {"schema": self._graph_variables["schema_prefix"] + "staging", **target}
        profile = {"wardcast": {"target": "site", "outputs": {"site": output}}}
        (scratch / "profiles.yml").write_text(_as_yaml(profile), encoding="utf-8")
        with _session():
            outcome: dbtRunnerResult = runner.invoke(
                [
                    *arguments,
                    *("--project-dir", str(project), "--profiles-dir", str(scratch)),
                    *("--target-path", str(scratch), "--log-path", str(scratch)),
                    *("--target", "site", "--no-send-anonymous-usage-stats"),
                    # A database's error can quote a row, so dbt keeps no log.
                    *("--log-level", "none", "--log-level-file", "none"),
                    *("--vars", _as_yaml(variables)),
                ]
            )
        if isinstance(outcome.exception, KeyboardInterrupt):
            raise outcome.exception
        if outcome.exception:
            raise DbtError(str(outcome.exception))
        return outcome


@contextmanager
def _session() -> Iterator[None]:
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
        # dbt-duckdb would otherwise hold the file, and its lock, until the process ends.
        DuckDBConnectionManager.close_all_connections()


def _as_yaml(content: dict[str, Any]) -> str:
    """JSON is not quite YAML, which refuses its escapes for an emoji and some bare characters."""
    plain = json.loads(json.dumps(content, default=str))
    return yaml.safe_dump(plain, sort_keys=False)
