"""Keeping out a writer from another folder or machine, since Trino has no lock.

A writer announces itself in a view, and only then looks for others, so that of two at once at
least one gives way. It renews the view while it lives. A dead writer's lapses.
"""

import socket
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread

from trino.exceptions import TrinoUserError

from orchestration.core.errors import TransientError
from orchestration.core.site import Site
from orchestration.warehouse.base import Row, quoted

PREFIX = "writer_"
LEASE_SECONDS = 180
# A holder stops well before others take it for dead, as their clocks may differ from its own.
_TRUSTED_SHARE = 2 / 3


class Lease:
    def __init__(self, site: Site, run: Callable[[str], list[Row]]) -> None:
        self._run, self._name = run, PREFIX + uuid.uuid4().hex
        self._holder = f"{socket.gethostname()} {site.folder.stat().st_ino}"
        self._ended = Event()
        self._renew()
        self._renewing = Thread(target=self._keep_renewing, daemon=True)
        self._renewing.start()

    def refuse_others(self, views: list[str]) -> None:
        """Call with the site's own lock, which proves that this folder's other writers are dead."""
        others = [name for name in views if name.startswith(PREFIX) and name != self._name]
        for name in others:
            # It may have been given up meanwhile.
            with suppress(TrinoUserError):
                (lease,) = self._run(f"select holder, ends_at from {name}")
                if lease["holder"] != self._holder and lease["ends_at"] > time.time():
                    raise TransientError(
                        "Another wardcast command is writing to this warehouse. Try again when it "
                        f"has ended or, if it was killed, in {LEASE_SECONDS // 60} minutes."
                    )
                self._run(f"drop view if exists {name}")

    def require(self) -> None:
        if time.time() > self._renewed_at + LEASE_SECONDS * _TRUSTED_SHARE:
            raise TransientError(
                "The job lost touch with Trino for so long that another writer may have begun. "
                "Run again."
            )

    def release(self, is_tidy: bool) -> None:
        """A lease that is left, though ended, tells the next writer to clear up."""
        self._ended.set()
        self._renewing.join()
        # If the cluster is gone, the lease lapses.
        with suppress(Exception):
            if is_tidy:
                self._run(f"drop view if exists {self._name}")
            else:
                self._announce(ends_at=0)

    def _renew(self) -> None:
        began = time.time()
        self._announce(began + LEASE_SECONDS)
        self._renewed_at = began

    def _announce(self, ends_at: float) -> None:
        self._run(
            f"create or replace view {self._name} as"
            f" select {quoted(self._holder)} as holder, {ends_at:.0f} as ends_at"
        )

    def _keep_renewing(self) -> None:
        while not self._ended.wait(LEASE_SECONDS / 6):
            with suppress(Exception):
                self.require()
                self._renew()
