"""A run's finished steps and their results, kept in the ledger.

Each step is a function of a site and a run id, and reads here what the earlier steps left. So a
run can go on in another process, and no step can run unless those before it have passed.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import ClassVar, TypeVar

from pydantic import BaseModel

from orchestration.core.errors import OutOfTurnError, PublishedError
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger.runs import last_publication, refuse_overtaken
from orchestration.warehouse import Warehouse, connect
from scoring.faults import Fault

STEPS = ("load", "build", "check", "batch", "score", "board", "analyse", "publish")
Say = Callable[[str], None]


class Result(BaseModel):
    """Holds counts and times, and nothing about a patient."""

    step: ClassVar[str]


class Loaded(Result):
    step = "load"
    files_loaded: int
    rows_read: int
    rows_stored: int
    absent_tables: tuple[str, ...]


class Built(Result):
    step = "build"
    rebuilds_everyone: bool
    inputs: str
    """A digest of all that the marts were built from, other than the rows."""


class Checked(Result):
    step = "check"
    as_of: datetime
    census: int
    absent: dict[str, Fault]
    quality_rules: str


class Batched(Result):
    step = "batch"
    admissions_scored: int
    workers: int


class Scored(Result):
    step = "board"
    revisions_added: int


_Result = TypeVar("_Result", bound=Result)


class RunState:
    """A step may have parts, such as `score/2` for a worker, which are stored as steps too."""

    def __init__(self, warehouse: Warehouse, run_id: int, step: str = "") -> None:
        self._warehouse, self._run_id, self._step = warehouse, run_id, step
        rows = warehouse.execute(
            "select step, result from {ledger}.run_steps where step_run_id = :run", run=run_id
        )
        self.finished: dict[str, str] = {row["step"]: row["result"] for row in rows}

    def result(self, kind: type[_Result]) -> _Result:
        return kind.model_validate_json(self.finished[kind.step])

    def counts(self) -> dict[str, object]:
        """The finished steps' results, by name."""
        kinds = [kind for kind in Result.__subclasses__() if kind.step in self.finished]
        return {name: value for kind in kinds for name, value in self.result(kind)}

    def finish(self, result: Result | None = None, part: str | None = None) -> None:
        self._warehouse.insert(
            "{ledger}.run_steps",
            step_run_id=self._run_id,
            step=f"{self._step}/{part}" if part else self._step,
            finished_at=now(),
            result=result.model_dump_json() if result else "{}",
        )

    def unfinished(self) -> list[str]:
        """The steps before this one that have yet to pass."""
        done = set(self.finished)
        if "batch" in done:
            workers = range(self.result(Batched).workers)
            done |= {"score"} if all(f"score/{number}" in done for number in workers) else set()
        return [name for name in STEPS[: STEPS.index(self._step)] if name not in done]


@contextmanager
def step(
    site: Site, run_id: int, name: str, *, is_only_writer: bool = True
) -> Iterator[tuple[Warehouse, RunState]]:
    """Open a step that may run now. Any error leaves as one that is safe to store and show.

    Each step has its own connection, so that a retry outlives a database restart.
    """
    try:
        with connect(site, is_only_writer=is_only_writer) as warehouse:
            refuse_overtaken(warehouse, run_id)
            if (published := last_publication(warehouse)) and published.run_id == run_id:
                raise PublishedError(f"Run {run_id} is published, so there is nothing to redo.")
            state = RunState(warehouse, run_id, name)
            if waiting := state.unfinished():
                raise out_of_turn(run_id, waiting[0])
            # Scoring workers run side by side, so one of them must not undo another's record.
            first = "board" if name == "score" else name
            if any(
                each.partition("/")[0] in STEPS[STEPS.index(first) :] for each in state.finished
            ):
                reopen_steps(warehouse, first)
            yield warehouse, state
    except Exception as error:
        raise explained(error, "score" if name in ("batch", "board") else name) from None


def out_of_turn(run_id: int, name: str) -> OutOfTurnError:
    return OutOfTurnError(
        f"Run {run_id} cannot go on: its {name} step has not passed, or the site has changed "
        "since it did. Resume from that step, or start a new run."
    )


def reopen_steps(warehouse: Warehouse, first: str) -> None:
    """Make an unpublished run repeat this step and those after it."""
    names = ", ".join(f"'{name}'" for name in STEPS[STEPS.index(first) :])
    warehouse.execute(
        f"delete from {{ledger}}.run_steps where split_part(step, '/', 1) in ({names})"
        " and step_run_id not in"
        " (select run_id from {ledger}.run_ends where status = 'published')"
    )
