"""Writing to a site, which one process does at a time."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from orchestration.core.errors import NothingYetError, TransientError
from orchestration.core.site import Site
from orchestration.ledger.format import MIGRATIONS
from orchestration.ledger.reader_file import refresh_reader_file
from orchestration.ledger.reading import reading
from orchestration.ledger.schema import migrate
from orchestration.ledger.views import views_digest
from orchestration.steps.erasures import finish_erasures
from orchestration.steps.state import reopen_steps
from orchestration.warehouse import Warehouse, connect


def lock_site(site: Site, *, is_shared: bool = False) -> IO[str]:
    """Lock the site until the file is closed or the process ends. Scoring workers share it."""
    site.state_folder.mkdir(exist_ok=True)
    lock = (site.state_folder / "writer.lock").open("a")
    try:
        fcntl.flock(lock, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise TransientError(
            "Another wardcast command is writing to this site. Try again when it has ended."
        ) from None
    return lock


@contextmanager
def holding(site: Site) -> Iterator[Warehouse]:
    """The warehouse as it stands, with every other writer kept out."""
    with lock_site(site), connect(site) as warehouse:
        yield warehouse


@contextmanager
def writing(site: Site, *, bears_on_scores: bool = True) -> Iterator[Warehouse]:
    """One change outside a run: a single transaction, then shown to readers."""
    with holding(site) as warehouse:
        migrate(site, warehouse)
        finish_erasures(site, warehouse)
        with warehouse.transaction():
            # A promotion or an acceptance changes what an unpublished run would check and score.
            if bears_on_scores:
                reopen_steps(warehouse, "check")
            yield warehouse
        refresh_reader_file(site, warehouse)


def upgrade_if_older(site: Site) -> None:
    """For the pages, which read this version's views and may be opened before its first run."""
    with suppress(NothingYetError):
        with reading(site) as reader:
            is_older = reader.stored_format() < len(MIGRATIONS) or reader.rows(
                "select 1 from {ledger}.format where views is distinct from :digest",
                digest=views_digest(site.engine),
            )
        if is_older:
            with writing(site):
                pass
