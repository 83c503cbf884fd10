"""The withdrawals, kept in a file too, so that they outlive a restore of the warehouse."""

from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from orchestration.core.errors import WardcastError
from orchestration.core.files import write_durably
from orchestration.core.site import Site
from orchestration.ingest.history import next_file_id
from orchestration.ingest.withdrawal import withdraw_files
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row

WITHDRAWALS_FILE = "withdrawals.json"
_WITHDRAWN = """
    select table_name, path, content_hash, loaded_at, reason, withdrawn_by, withdrawn_at,
        file_id < (
            select max(later.file_id) from {raw}.files as later
            where later.table_name = files.table_name and later.content_hash = files.content_hash
        ) as came_again
    from {raw}.files as files inner join {raw}.withdrawals using (file_id)
    order by file_id"""


class WithdrawnFile(BaseModel):
    table_name: str
    path: str
    content_hash: str
    loaded_at: datetime
    reason: str
    withdrawn_by: str
    withdrawn_at: datetime
    came_again: bool
    """Whether the same content has been delivered and loaded since."""

    @property
    def key(self) -> tuple[datetime, str, str]:
        return self.loaded_at, self.table_name, self.path

    @property
    def note(self) -> Row:
        """Why, by whom and when it was withdrawn, as columns of `raw.withdrawals`."""
        return self.model_dump(include={"reason", "withdrawn_by", "withdrawn_at"})


class WithdrawalList(BaseModel):
    site_id: str | None
    site_folder: Path
    backup_folders: list[Path] = []
    """The folders that backups were put in. Each keeps a copy of this list."""
    files: list[WithdrawnFile] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise WardcastError(
                f"{path} is damaged, so withdrawn files could load again. Put back the copy that "
                "lies beside the backups or, if the warehouse was not restored, delete it."
            ) from None

    def merge(self, files: Iterable[WithdrawnFile]) -> None:
        """Add entries. None is ever removed, so lists can be merged in any order."""
        entries = sorted([*self.files, *files], key=lambda entry: (entry.key, entry.came_again))
        self.files = list({entry.key: entry for entry in entries}.values())

    def save(self, path: Path) -> None:
        write_durably(path, self.model_dump_json(indent=1))


def copy_among_backups(site: Site, folder: Path) -> Path:
    return folder / f"withdrawals-{site.settings.id or 'site'}.json"


def _site_list(site: Site) -> WithdrawalList:
    path = site.folder / WITHDRAWALS_FILE
    saved = WithdrawalList.read(path) if path.exists() else None
    if saved and saved.site_id == site.settings.id:
        return saved
    return WithdrawalList(site_id=site.settings.id, site_folder=site.folder)


def save_withdrawals(
    site: Site, warehouse: Warehouse, backup_folder: Path | None = None
) -> list[Path]:
    """Update the site's list and its copies. Return the copies that could not be written."""
    current = _site_list(site)
    before = current.files
    if warehouse.has_table("{raw}", "withdrawals"):
        current.merge(WithdrawnFile(**row) for row in warehouse.execute(_WITHDRAWN))
    if current.files == before and not backup_folder:
        return []
    current.site_folder = site.folder
    if backup_folder and backup_folder not in current.backup_folders:
        current.backup_folders.append(backup_folder)
    current.save(site.folder / WITHDRAWALS_FILE)
    unreached = []
    for path in (copy_among_backups(site, folder) for folder in current.backup_folders):
        try:
            copy = current.model_copy()
            copy.merge(WithdrawalList.read(path).files if path.exists() else ())
            copy.save(path)
        except (OSError, WardcastError):
            unreached.append(path)
    return unreached


def apply_withdrawals(site: Site, warehouse: Warehouse) -> int:
    """Repeat the listed withdrawals that a restored warehouse lacks, and count the files."""
    listed = _site_list(site).files
    if not listed:
        return 0
    with warehouse.transaction():
        files = "select * from {raw}.files left join {raw}.withdrawals using (file_id)"
        stored = {
            (row["loaded_at"], row["table_name"], row["path"]): row
            for row in warehouse.read(f"{files} order by file_id").to_pylist()
        }
        applied = 0
        # A load's files of one table are withdrawn together.
        for _, group in groupby(listed, lambda entry: (entry.loaded_at, entry.table_name)):
            entries = list(group)
            rows = [stored[entry.key] for entry in entries if entry.key in stored]
            if live := [row for row in rows if not row["reason"]]:
                withdraw_files(site, warehouse, live, entries[0].note)
                applied += len(live)
            for entry in entries:
                if entry.key not in stored and not entry.came_again:
                    _list_as_withdrawn(warehouse, entry)
                    applied += 1
    return applied


def _list_as_withdrawn(warehouse: Warehouse, entry: WithdrawnFile) -> None:
    """Record a file that came after the backup as withdrawn, under load 0 and with no rows."""
    file_id = next_file_id(warehouse)
    warehouse.insert(
        "{raw}.files",
        file_id=file_id,
        **entry.model_dump(include={"table_name", "path", "content_hash", "loaded_at"}),
        **dict.fromkeys(
            ("load_id", "size", "rows_read", "rows_stored", "rows_withdrawn", "rows_forgotten"), 0
        ),
    )
    warehouse.insert("{raw}.withdrawals", file_id=file_id, **entry.note)


def forget_file_times(site: Site, warehouse: Warehouse) -> None:
    """Drop withdrawn files' times, so that a restored copy is not taken for a new delivery."""
    for entry in _site_list(site).files:
        if not entry.came_again:
            warehouse.execute(
                "delete from {raw}.sightings where content_hash = :content",
                content=entry.content_hash,
            )
