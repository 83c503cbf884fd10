"""Who has been forgotten, as keyed hashes of their ids.

The site's file holds the hashes and their key. The warehouse holds the hashes whose rows it has
erased. So if either is put back to an earlier state, the other shows what is missing.
"""

import getpass
import hmac
import secrets
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple, Self

import pyarrow as pa
from pydantic import BaseModel, Field, ValidationError

from orchestration.core.errors import WardcastError
from orchestration.core.files import write_durably
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ingest.input_table import IdKind
from orchestration.warehouse import Warehouse

_CURE = (
    "Without it, forgotten patients cannot be kept out, so nothing is loaded. Put back the newest "
    "copy; any backup made since the first erasure holds one."
)


class ErasureRequest(NamedTuple):
    made_at: datetime
    made_by: str

    @classmethod
    def made_now(cls) -> Self:
        return cls(now(), getpass.getuser())


class Entry(BaseModel, frozen=True):
    kind: IdKind | Literal["key"]
    """The entry for the key shows whether a file and a warehouse belong together."""
    digest: str = Field(pattern="^[0-9a-f]{64}$")
    made_at: datetime
    made_by: str

    @property
    def request(self) -> ErasureRequest:
        return ErasureRequest(self.made_at, self.made_by)


class Register(BaseModel):
    key: str = Field(pattern="^[0-9a-f]{64}$", repr=False)
    site_id: str | None
    entries: list[Entry]

    @classmethod
    def begin(cls, site_id: str | None, request: ErasureRequest) -> Self:
        register = cls(key=secrets.token_hex(32), site_id=site_id, entries=[])
        register.add("key", [""], request)
        return register

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise WardcastError(f"{path} is damaged. {_CURE}") from None

    def save(self, path: Path) -> None:
        """Write the file atomically. Call before any row is erased."""
        write_durably(path, self.model_dump_json(indent=1))

    def digest(self, kind: str, text: str) -> str:
        return hmac.digest(bytes.fromhex(self.key), f"{kind}:{text}".encode(), "sha256").hex()

    def among(
        self, kind: IdKind, ids: Iterable[str | None], entries: list[Entry] | None = None
    ) -> set[str]:
        """Return the ids that are registered or, if `entries` is given, that are among those."""
        digests = {entry.digest for entry in entries or self.entries}
        return {each for each in ids if each and self.digest(kind, each) in digests}

    def add(
        self, kind: IdKind | Literal["key"], ids: Iterable[str], request: ErasureRequest
    ) -> list[Entry]:
        return self.merge(
            Entry(kind=kind, digest=self.digest(kind, each), **request._asdict()) for each in ids
        )

    def merge(self, entries: Iterable[Entry]) -> list[Entry]:
        """Add entries, and return the ones that were new."""
        new = missing_from(self.entries, entries)
        self.entries += new
        return new


def missing_from(held: Iterable[Entry], entries: Iterable[Entry]) -> list[Entry]:
    digests = {entry.digest for entry in held}
    return [entry for entry in entries if entry.digest not in digests]


def open_register(site: Site, warehouse: Warehouse) -> Register | None:
    """Merge the file's entries with the warehouse's. Return None if no one has been forgotten."""
    path, applied = site.erasures_file, applied_entries(warehouse)
    if not path.exists():
        if applied:
            raise WardcastError(f"{path} is missing. {_CURE}")
        return None
    register = Register.read(path)
    if any(entry.kind == "key" and entry.digest != register.digest("key", "") for entry in applied):
        raise WardcastError(f"{path} does not hold this warehouse's key. {_CURE}")
    register.merge(applied)
    # A new site may be given another's file, to keep out the same patients.
    register.site_id = site.settings.id
    return register


def applied_entries(warehouse: Warehouse) -> list[Entry]:
    return [Entry(**row) for row in warehouse.read("select * from {raw}.forgotten").to_pylist()]


def mark_applied(warehouse: Warehouse, entries: list[Entry]) -> None:
    """Call in the transaction that erases their rows."""
    if new := missing_from(applied_entries(warehouse), entries):
        warehouse.append("{raw}.forgotten", pa.Table.from_pylist([dict(each) for each in new]))
