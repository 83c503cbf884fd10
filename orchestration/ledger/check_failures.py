"""What a person is told of a run's failed checks. Quick to import."""

from collections.abc import Iterable

from orchestration.warehouse.base import Row

_GRAVEST_FIRST = ("block", "withhold", "warn")


def failures_by_cause(results: Iterable[Row]) -> dict[str, str]:
    """Return one message for each cause, gravest first, with its severity.

    `results` are rows of `ledger.quality_results`, which has no `summary` before it is migrated.
    """
    failed = sorted(
        (_GRAVEST_FIRST.index(row["severity"]), row.get("summary") or row["message"])
        for row in results
        if not row["passed"]
    )
    causes: dict[str, str] = {}
    for rank, message in failed:
        causes.setdefault(message, _GRAVEST_FIRST[rank])
    return causes
