"""What readers of a DuckDB site open, since any reader of the warehouse would lock out the job.

The file holds only views, over Parquet segments that never change, and is replaced by rename. A
segment holds one table's rows for a range of runs. A run writes its own rows and merges the
newest segments when they rival the one before, so their number grows with the log of history.
"""

import hashlib
import json
import shutil
import time
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path

import duckdb

from orchestration.core.site import Site
from orchestration.ledger.runs import marts_are_published
from orchestration.ledger.views import create_views, views_digest
from orchestration.warehouse.base import Warehouse, quoted, with_schemas
from orchestration.warehouse.embedded.reader import DATA_FOLDER_VARIABLE, own_reader_file

# A tool that keeps an old file open can go on reading it for this long.
_GRACE_SECONDS = 3 * 86400
_BUILDS = "{staging}.builds"
# A look-up skips the row groups that cannot hold its patient, if the rows are in order.
_ORDERS = {"{ledger}.score_revisions": " order by admission_id"}
# Larger groups take longer to read, and smaller ones longer to list. Terms are many and narrow.
_GROUP_ROWS, _TERM_GROUP_ROWS = 65_536, 122_880


@dataclass(frozen=True)
class Segment:
    file: str
    after_run: int
    last_run: int
    rows: int


@dataclass
class Contents:
    segments: dict[str, list[Segment]] = field(default_factory=dict)
    comments: dict[str, dict[str, str]] = field(default_factory=dict)
    retired: dict[str, float] = field(default_factory=dict)
    last_run: int = 0
    last_start: str = ""
    """With `last_run`, tells the exported history from that of a restored or new warehouse."""
    last_end: str | None = None
    """When `last_run` ended. It changes if that run is resumed, and so do that run's rows."""
    marts_run: int = 0
    format: int = 0
    digest: str = ""
    """Of the reader file, and of all that its reporting views were made from."""

    @property
    def files(self) -> set[str]:
        return {segment.file for segments in self.segments.values() for segment in segments}


def refresh_reader_file(
    site: Site, warehouse: Warehouse, *, with_marts: bool = False, afresh: bool = False
) -> None:
    """`with_marts` is for when dbt has just built them all. Otherwise readers keep the last.

    `afresh` writes everything anew from the warehouse as it stands, and leaves no earlier file.
    """
    if not site.is_embedded:
        return
    folder = own_reader_file(site).parent
    folder.mkdir(parents=True, exist_ok=True)
    contents = Contents() if afresh else _read_contents(folder)
    with_marts = with_marts or (afresh and warehouse.has_table("{staging}", "builds"))
    is_whole = all((folder / name).exists() for name in contents.files)
    started_at, ended_at = _times_of(warehouse, contents.last_run)
    if not is_whole or contents.last_start != started_at:
        contents = Contents(retired=contents.retired)
    resumed_run = contents.last_run if contents.last_end not in (None, ended_at) else None
    ledger = _tables(warehouse, "{ledger}")
    if contents.format != (stored := warehouse.value("select version from {ledger}.format")):
        # A migration may have changed or dropped the tables that were exported.
        contents.format = stored
        contents.segments = {k: v for k, v in contents.segments.items() if "{ledger}" not in k}
    last_run = warehouse.value("select coalesce(max(run_id), 0) from {ledger}.run_ends")
    contents.last_run = last_run
    contents.last_start, contents.last_end = _times_of(warehouse, last_run)
    export = _Export(warehouse, folder, contents, last_run, resumed_run)
    for table, columns in ledger.items():
        if "run_id" in columns:
            export.extend(table, f"select * from {table}", "run_id")
        else:
            export.replace(table, f"select * from {table}")
    if with_marts or (
        (resumed_run or contents.marts_run < last_run) and marts_are_published(warehouse)
    ):
        export.marts()
        contents.marts_run = last_run
    _write_reader_file(site, folder, contents)
    _retire_unused(folder, contents, -1 if afresh else _GRACE_SECONDS)
    if afresh:
        # Left by a tool that wrote to the file that has just been replaced.
        (site.published_folder / "wardcast.duckdb.wal").unlink(missing_ok=True)


def _times_of(warehouse: Warehouse, run_id: int) -> tuple[str, str]:
    """When a run started and ended, as text."""
    rows = warehouse.execute(
        "select started_at, finished_at from {ledger}.run_starts"
        " inner join {ledger}.run_ends using (run_id) where run_id = :run",
        run=run_id,
    )
    row = rows[0] if rows else {}
    return str(row.get("started_at")), str(row.get("finished_at"))


@dataclass(frozen=True)
class _Export:
    warehouse: Warehouse
    folder: Path
    contents: Contents
    last_run: int
    resumed_run: int | None
    """A run whose rows were exported when it failed, and have changed since."""

    def marts(self) -> None:
        """A kept mart's rows count only while their run is the last to have built their owner."""
        rebuilt = self.warehouse.value(
            "select rebuilds_everyone from {ledger}.run_starts where run_id = :run",
            run=self.last_run,
        )
        self.replace(_BUILDS, f"select owner, run_id as _run from {_BUILDS}")
        for table, comments in _tables(self.warehouse, "{marts}").items():
            self.contents.comments[table] = comments
            if table not in _OWNERS:
                self.replace(table, f"select * from {table}")
                continue
            if rebuilt:
                self.contents.segments.pop(table, None)
            self.extend(
                table,
                f"select mart.*, builds.run_id as _run from {table} as mart"
                f" inner join {_BUILDS} as builds on builds.owner = {_OWNERS[table]}",
                "_run",
            )

    def replace(self, table: str, query: str) -> None:
        self.contents.segments[table] = [self._write(table, query, 0)]

    def extend(self, table: str, query: str, run_column: str) -> None:
        def since(run: int) -> str:
            return (
                f"select * from ({query})"
                f" where {run_column} > {run} and {run_column} <= {self.last_run}"
            )

        segments = self.contents.segments.setdefault(table, [])
        if segments and segments[-1].last_run == self.resumed_run:
            segments.pop()
        after = segments[-1].last_run if segments else 0
        rows = self.warehouse.value(f"select count(*) from ({since(after)})")
        if segments and not rows:
            return
        while segments and segments[-1].rows <= 2 * rows:
            merged = segments.pop()
            after, rows = merged.after_run, rows + merged.rows
        segments.append(self._write(table, since(after), after))

    def _write(self, table: str, query: str, after_run: int) -> Segment:
        name = f"{uuid.uuid4().hex}.parquet"
        size = _TERM_GROUP_ROWS if table == "{ledger}.score_terms" else _GROUP_ROWS
        rows = self.warehouse.value(
            f"copy ({query}{_ORDERS.get(table, '')}) to {quoted(self.folder / name)}"
            f" (row_group_size {size})"
        )
        return Segment(name, after_run, self.last_run, rows)


_OWNERS = {
    **dict.fromkeys(
        [
            "{marts}.landmark_features",
            "{marts}.landmark_outcomes",
            "{marts}.admission_features",
            "{marts}.lab_trajectories",
            "{marts}.census",
            "{marts}.planned_admissions",
        ],
        "'patient:' || mart.patient_id",
    ),
    **dict.fromkeys(["{marts}.rejected_rows", "{marts}.row_counts"], "mart.owner"),
}


def _tables(warehouse: Warehouse, schema: str) -> dict[str, dict[str, str]]:
    found = warehouse.columns_by_table(schema, views=True)
    return {f"{schema}.{name}": columns for name, columns in found.items()}


def _write_reader_file(site: Site, folder: Path, contents: Contents) -> None:
    draft = folder / f"{uuid.uuid4().hex}.draft"
    # Making and describing the reporting views takes longer than all the rest.
    if keeps_views := own_reader_file(site).exists() and contents.digest == _digest(site, contents):
        shutil.copyfile(own_reader_file(site), draft)
    with duckdb.connect(draft) as reader:

        def execute(sql: str) -> duckdb.DuckDBPyConnection:
            return reader.execute(with_schemas(sql, site))

        reader.begin()
        for schema in ("{ledger}", "{staging}", "{marts}", "{reporting}"):
            execute(f"create schema if not exists {schema}")
        # wardcast sets the variable, so its own commands still work once the site has moved.
        root = f"coalesce(getvariable('{DATA_FOLDER_VARIABLE}'), {quoted(folder)})"
        for table, segments in contents.segments.items():
            files = ", ".join(f"{root} || '/{segment.file}'" for segment in segments)
            query = (
                f"select * from read_parquet([{files}], union_by_name = true,"
                " hive_partitioning = false)"
            )
            if table in _OWNERS:
                query = (
                    f"select mart.* exclude (_run) from ({query}) as mart semi join {_BUILDS}"
                    f" as builds on builds.owner = {_OWNERS[table]} and builds._run = mart._run"
                )
            execute(f"create or replace view {table} as {query}")
            for column, comment in contents.comments.get(table, {}).items():
                if comment:
                    execute(f"comment on column {table}.{column} is {quoted(comment)}")
        if not keeps_views:
            create_views(
                execute, lambda view: reader.sql(with_schemas(f"from {view}", site)).columns
            )
        reader.commit()
    # A tool that opens the public file for writing locks it, so wardcast reads a copy of its own.
    shutil.copyfile(draft, draft.with_suffix(".copy")).replace(own_reader_file(site))
    draft.replace(site.published_file)
    contents.digest = _digest(site, contents)


def _digest(site: Site, contents: Contents) -> str:
    prefix, tables = site.settings.warehouse.schema_prefix, sorted(contents.segments)
    made_from = repr([views_digest("duckdb"), duckdb.__version__, contents.format, prefix, tables])
    return hashlib.sha256(made_from.encode() + own_reader_file(site).read_bytes()).hexdigest()


def _read_contents(folder: Path) -> Contents:
    path = folder / "contents.json"
    if not path.exists():
        return Contents()
    saved = json.loads(path.read_text(encoding="utf-8"))
    segments = {
        table: [Segment(**segment) for segment in listed]
        for table, listed in saved.pop("segments").items()
    }
    return Contents(segments, **saved)


def _retire_unused(folder: Path, contents: Contents, grace_seconds: float) -> None:
    kinds = ("parquet", "draft", "copy")
    unused = {path.name for kind in kinds for path in folder.glob(f"*.{kind}")} - contents.files
    contents.retired = {name: contents.retired.get(name, time.time()) for name in unused}
    draft = folder / "contents.tmp"
    draft.write_text(json.dumps(asdict(contents)), encoding="utf-8")
    draft.replace(folder / "contents.json")
    for name, retired_at in contents.retired.items():
        if time.time() - retired_at > grace_seconds:
            (folder / name).unlink()
