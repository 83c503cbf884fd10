"""Rows go to Trino in bulk as a Parquet file, in a folder that every node of the cluster reads."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import Site
from orchestration.warehouse.base import Row, identifier, quoted

_TYPES: dict[Callable[[pa.DataType], bool], tuple[pa.DataType, str]] = {
    pa.types.is_boolean: (pa.bool_(), "boolean"),
    pa.types.is_integer: (pa.int64(), "bigint"),
    pa.types.is_floating: (pa.float64(), "double"),
    pa.types.is_decimal: (pa.float64(), "double"),
    pa.types.is_date: (pa.date32(), "date"),
    # As text, since a Hive catalogue has its own precision and zone for times.
    lambda kind: True: (pa.string(), "varchar"),
}


def restored_column(field: pa.Field) -> str:
    """Return SQL for a column of a transfer's table, with the type that it had."""
    name = identifier(field.name)
    return f"cast({name} as timestamp(6))" if pa.types.is_timestamp(field.type) else name


class Transfer:
    def __init__(self, site: Site, run: Callable[[str], list[Row]]) -> None:
        settings = site.settings.warehouse
        if not settings.transfer_folder:
            raise ConfigurationError(
                "A Trino warehouse needs warehouse.transfer_folder in wardcast.toml: a folder or "
                "bucket that this job can write and every node of the cluster can read."
            )
        root = settings.transfer_folder.rstrip("/")
        root = root if "://" in root else f"file://{site.folder / root}"
        self._uri = f"{root}/{settings.schema_prefix}transfer"
        self._files, self._path = pyarrow.fs.FileSystem.from_uri(self._uri)
        self._schema = f"{settings.transfer_catalog}.{settings.schema_prefix}transfer"
        self._run = run
        self._has_schema = False

    @contextmanager
    def table_of(self, rows: pa.Table | pa.RecordBatchReader) -> Iterator[str | None]:
        """The name of a table that holds the rows meanwhile, or None if there are none."""
        name = f"rows_{uuid.uuid4().hex}"
        kinds = {
            field.name: next(kind for test, kind in _TYPES.items() if test(field.type))
            for field in rows.schema
        }
        schema = pa.schema((column, arrow) for column, (arrow, _) in kinds.items())
        self._files.create_dir(f"{self._path}/{name}")
        try:
            if not self._write(rows, schema, f"{self._path}/{name}/rows.parquet"):
                yield None
                return
            if not self._has_schema:
                self._run(f"create schema if not exists {self._schema}")
                self._has_schema = True
            columns = ", ".join(
                f"{identifier(column)} {kind}" for column, (_, kind) in kinds.items()
            )
            self._run(
                f"create table {self._schema}.{name} ({columns})"
                f" with (format = 'PARQUET', external_location = {quoted(f'{self._uri}/{name}')})"
            )
            yield f"{self._schema}.{name}"
            self._run(f"drop table {self._schema}.{name}")
        finally:
            self._files.delete_dir(f"{self._path}/{name}")

    def clear(self) -> None:
        """Remove what a failed or killed writer left."""
        with suppress(FileNotFoundError):
            self._files.delete_dir_contents(self._path)
        catalog, schema = self._schema.split(".")
        for row in self._run(
            f"select table_name from {catalog}.information_schema.tables"
            f" where table_schema = '{schema}'"
        ):
            self._run(f"drop table {self._schema}.{row['table_name']}")

    def _write(self, rows: pa.Table | pa.RecordBatchReader, schema: pa.Schema, path: str) -> int:
        count = 0
        with pyarrow.parquet.ParquetWriter(path, schema, filesystem=self._files) as writer:
            for batch in [rows] if isinstance(rows, pa.Table) else rows:
                writer.write(batch.cast(schema))
                count += len(batch)
        return count
