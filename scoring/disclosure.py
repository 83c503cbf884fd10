"""Keeping small counts of patients out of anything that leaves the warehouse's marts."""

from collections.abc import Sequence

SMALLEST_CELL = 10


def is_small(count: int) -> bool:
    return 0 < count < SMALLEST_CELL


def unless_small(count: int) -> int | None:
    return None if is_small(count) else count


def counted(count: int) -> str:
    return f"<{SMALLEST_CELL}" if is_small(count) else f"{count:,}"


def counted_together(counts: Sequence[int]) -> list[str]:
    """Format counts that add up, rounding the rest if subtraction would reveal a small one."""
    if not any(map(is_small, counts)):
        return [counted(count) for count in counts]
    return [counted(n) if n < SMALLEST_CELL else f"≈{round(n, -1):,}" for n in counts]
