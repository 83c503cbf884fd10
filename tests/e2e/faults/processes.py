"""Real processes that say which step they are in, so that a fault can be timed, and a reader."""

import gc
import multiprocessing
import sys
import threading
import time
from contextlib import contextmanager

from orchestration.core.errors import QueryError, TransientError, WardcastError
from orchestration.core.memory import GC_THRESHOLDS
from orchestration.ledger.reading import reading
from orchestration.steps import state
from tests.sites import SiteUnderTest

# Forked once the libraries are imported, which would otherwise take most of each test's time.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__, "orchestration.steps.quality.validation"])


def _promote_and_run(folder, releases, as_of, pipe):
    class Announced(state.RunState):
        def unfinished(self):
            pipe.send(self._step)
            return super().unfinished()

    state.RunState = Announced
    gc.set_threshold(*GC_THRESHOLDS)
    site = SiteUnderTest(folder)
    try:
        if releases:
            pipe.send("promotion")
            site.promote(*releases)
        site.run(as_of)
    except WardcastError as error:
        pipe.send(f"Error: {error}")
        sys.exit(1)
    pipe.send("done")


class Job:
    """Promotes the releases, and then runs."""

    def __init__(self, site, releases, as_of):
        self._pipe, theirs = _PROCESSES.Pipe(duplex=False)
        arguments = (site.folder, releases, as_of, theirs)
        self.process = _PROCESSES.Process(target=_promote_and_run, args=arguments)
        self.process.start()
        theirs.close()
        self.heard = {}
        """When each step began."""

    def wait_for(self, step):
        while step not in self.heard:
            self.heard.setdefault(self._pipe.recv(), time.monotonic())

    def finish(self):
        """Returns the last thing that the process said."""
        try:
            self.wait_for("the end of the pipe")
        except EOFError:
            self.process.join()
        return list(self.heard)[-1]


def publication(site):
    """Figures from across `reporting`, each of which differs between the two publications."""
    with reading(site.site) as reader:
        return tuple(
            tuple(reader.rows(query)[0].values())
            for query in (
                "select max(as_of) as as_of from runs where is_shown",
                "select max(as_of) as as_of, count(*) as patients from ward_board",
                "select count(*) as scores, count(risk) as risks, sum(points) from score_history",
                "select count(*) from score_inputs",
                "select max(as_of) from ward_summary",
                "select max(as_of) from bed_forecast",
            )
        )


@contextmanager
def polling(site, excused=()):
    """Yields the set of all that a reader sees meanwhile, or fails with."""
    seen, stop = set(), threading.Event()

    def poll():
        while True:
            try:
                seen.add(publication(site))
            except excused:
                pass
            except Exception as error:
                seen.add(repr(error))
            if stop.wait(0.4):
                return

    reader = threading.Thread(target=poll)
    reader.start()
    try:
        yield seen
    finally:
        stop.set()
        reader.join()


SERVER_DOWN = (TransientError, QueryError)
