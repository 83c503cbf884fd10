"""The record of a site's failures and alerts. It is a file, since the warehouse may be down."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from orchestration.core.site import STATE_FOLDER

_RESERVED_BYTES = 32_768


class Failure(BaseModel):
    """A failed run, as seen by the command or sensor that watched it."""

    started_at: datetime
    ended_at: datetime
    message: str


class Alert(BaseModel):
    """Holds codes and times alone, so that no text from the data can leave in it."""

    reasons: list[str]
    raised_at: datetime
    published_at: datetime | None = None


class Record(BaseModel):
    failure: Failure | None = None
    published_at: datetime | None = None
    """The last publication seen, by which to judge the deadline while the warehouse is down."""
    alerted: dict[str, datetime] = {}
    """Each problem that has been reported since that publication, and when it arose."""
    alerted_causes: dict[str, set[str]] = {}
    """Each condition that has been reported and has not cleared, with its causes."""
    acknowledged: dict[str, set[str]] = {}
    """The acknowledged causes of each condition, which no longer count as problems."""
    settings: dict[str, Any] | None = None
    """The last settings that could be read, by which to alert while the site's file cannot."""
    unsent: dict[str, list[Alert]] = {}
    """By destination, oldest first."""
    send_errors: dict[str, str] = {}


def unsent_alerts(record: Record) -> list[str]:
    return [
        f"Alerts for {destination} could not be sent: {cause}. "
        f"{len(record.unsent[destination])} waiting; `wardcast alerts check` tries again."
        for destination, cause in record.send_errors.items()
    ]


def read_record(folder: Path) -> Record:
    try:
        return Record.model_validate_json(_file(folder).read_bytes())
    except (FileNotFoundError, ValidationError):
        # A problem that still stands is then reported again.
        return Record()


@contextmanager
def editing_record(folder: Path) -> Iterator[Record]:
    from filelock import FileLock

    _file(folder).parent.mkdir(exist_ok=True)
    with FileLock(_file(folder).with_suffix(".lock")):
        record = read_record(folder)
        yield record
        # Written over space that the file already has, so that this works on a full disk.
        with os.fdopen(os.open(_file(folder), os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(record.model_dump_json().encode().ljust(_RESERVED_BYTES))
            file.truncate()


def _file(folder: Path) -> Path:
    return folder / STATE_FOLDER / "alerts.json"
