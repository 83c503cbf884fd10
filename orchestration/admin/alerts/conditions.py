"""Problems that can outlast a successful run, as the warehouse shows them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.registry import MODELS

_FORMAT_WITH_BOARD_SCORES = 12


@dataclass(frozen=True)
class Condition:
    causes: frozenset[str] = frozenset()
    """A key for each cause, by which a new one is told from those already alerted."""
    details: tuple[str, ...] = ()
    """For `wardcast status`. They may hold a user's text, and so never go into an alert."""


def read_conditions(reader: Reader, run_id: int | None) -> dict[str, Condition]:
    """Return each condition by its problem's name, leaving out any that cannot be judged now."""
    # A warehouse lacks a newer version's views until its first run after the upgrade.
    views = {
        row["table_name"]
        for row in reader.rows(
            "select table_name from information_schema.tables where table_schema = '{reporting}'"
        )
    }
    conditions = {"withheld": _withheld(reader, run_id)} if run_id else {}
    if "takedowns" in views:
        takedowns = reader.rows("select * from {reporting}.takedowns order by taken_down_at, model")
        conditions["suspended"] = _off_board([r for r in takedowns if r["kind"] == "suspension"])
        conditions["taken_down"] = _off_board([r for r in takedowns if r["kind"] != "suspension"])
    conditions["unmonitored"] = _verdicts(reader, "calibration_status", "failed")
    if not conditions["unmonitored"].causes:
        conditions["miscalibrated"] = _verdicts(reader, "calibration_status", "miscalibrated")
        if "discrimination_status" in views:
            conditions["discrimination_fell"] = _verdicts(reader, "discrimination_status", "fallen")
    return conditions


def _board_scores(reader: Reader, run_id: int) -> list[tuple[str, str, str]]:
    """Return each score's admission, status and reason, whatever has been taken down since."""
    if reader.stored_format() < _FORMAT_WITH_BOARD_SCORES:
        return [
            (row["admission_id"], row.get(f"{model}_status", ""), row.get(f"{model}_reason", ""))
            for row in reader.rows(f"select * from {{ledger}}.board_rows where run_id = {run_id}")
            for model in MODELS
        ]
    rows = reader.rows(
        "select admission_id, status, reason from {ledger}.board_scores where run_id = :run",
        run=run_id,
    )
    return [(row["admission_id"], row["status"], row["reason"]) for row in rows]


def _withheld(reader: Reader, run_id: int) -> Condition:
    board: dict[str, set[str]] = defaultdict(set)
    for admission_id, status, reason in _board_scores(reader, run_id):
        board[admission_id].update(reason.split("; ") if status == "withheld" else ())
    affected = [reasons for reasons in board.values() if reasons]
    if not affected:
        return Condition()
    patients = Counter(reason for reasons in affected for reason in sorted(reasons))
    # A reason names no time or place, so only its finding shows that a fault is a new one.
    findings = reader.rows(
        "select finding from {reporting}.quality_results"
        " where run_id = :run and severity = 'withhold' and finding is not null",
        run=run_id,
    )
    counts = "; ".join(f"{reason} ({count:,})" for reason, count in patients.most_common())
    return Condition(
        frozenset([*patients, *(row["finding"] for row in findings)]),
        (f"Scores are withheld for {len(affected):,} of {len(board):,} inpatients: {counts}.",),
    )


def _off_board(takedowns: list[Row]) -> Condition:
    return Condition(
        frozenset("{kind} {model} {taken_down_at}".format(**row) for row in takedowns),
        tuple(
            f"Off the board: {row['model'] or 'every model'} "
            f"({row['kind'].replace('_', ' ')}). The reason given: {row['reason']}"
            for row in takedowns
        ),
    )


def _verdicts(reader: Reader, view: str, state: str) -> Condition:
    rows = reader.rows(
        f"select model, release_id, message from {{reporting}}.{view} where state = :state",
        state=state,
    )
    return Condition(
        frozenset(row["release_id"] or row["model"] for row in rows),
        tuple(sorted({row["message"] for row in rows})),
    )
