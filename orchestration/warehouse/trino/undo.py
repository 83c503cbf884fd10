"""Transactions over several Iceberg tables, which Trino commits only one statement at a time.

Before a table is first written, its snapshot is noted in a view. Dropping the view commits. A
view that is still there names what to roll back, now or when the next writer connects.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from trino.exceptions import TrinoUserError

from orchestration.warehouse.base import Row, quoted

_NOTES = "undo_notes"


class UndoLog:
    def __init__(
        self,
        run: Callable[[str], list[Row]],
        exists: Callable[[str], bool],
        stop_statements: Callable[[], None],
    ) -> None:
        self._run, self._exists, self._stop_statements = run, exists, stop_statements
        self._snapshots: dict[str, int | None] | None = None
        self._needs_rollback = False
        """Set while a rollback has failed. The view cannot tell: it may be another connection's."""

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._needs_rollback:
            self.roll_back()
        self._snapshots = {}
        try:
            yield
            if self._snapshots:
                self._run(f"drop view {_NOTES}")
        except BaseException:
            # If the cluster is gone, the notes are left for the next transaction or connection.
            self._needs_rollback = True
            with suppress(Exception):
                self.roll_back()
            raise
        finally:
            self._snapshots = None

    def before_writing(self, table: str) -> None:
        """Note the snapshot of SCHEMA.TABLE. A rollback drops one that does not exist yet."""
        if self._snapshots is None or table in self._snapshots:
            return
        self._snapshots[table] = self._snapshot_of(table)
        rows = ", ".join(
            f"({quoted(name)}, cast({'null' if snapshot is None else snapshot} as bigint))"
            for name, snapshot in self._snapshots.items()
        )
        self._run(
            f"create or replace view {_NOTES} as"
            f" select * from (values {rows}) as notes (name, snapshot)"
        )

    def roll_back(self) -> None:
        self._stop_statements()
        if self._exists(_NOTES):
            self._undo_noted()
        self._needs_rollback = False

    def _undo_noted(self) -> None:
        for note in self._run(f"select * from {_NOTES}"):
            table, snapshot = note["name"], note["snapshot"]
            if snapshot is None:
                self._run(f"drop table if exists {table}")
            elif self._snapshot_of(table) not in (snapshot, None):
                self._restore(table, snapshot)
        self._run(f"drop view {_NOTES}")

    def _restore(self, table: str, snapshot: int) -> None:
        try:
            self._run(f"alter table {table} execute rollback_to_snapshot({snapshot})")
        except TrinoUserError as error:
            if error.error_name != "PROCEDURE_NOT_FOUND":
                raise
            # Before Trino 469 there is only the procedure that 469 deprecated.
            names = ", ".join(map(quoted, table.split(".")))
            self._run(f"call system.rollback_to_snapshot({names}, {snapshot})")

    def _snapshot_of(self, table: str) -> int | None:
        schema, name = table.split(".")
        try:
            (row,) = self._run(f"select * from {schema}.\"{name}$refs\" where name = 'main'")
        except TrinoUserError:
            if self._exists(table):
                raise
            return None
        return row["snapshot_id"]
