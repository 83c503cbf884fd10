"""The NEWS2 that the board goes by: the complete total or the newest round, whichever is more."""

from typing import Any

from scoring.bedside.doubts import UNREADABLE
from scoring.bedside.rounds import OXYGEN, Chart
from scoring.bedside.words import listed
from scoring.models.news2 import BANDS

# Normal variation in the pulse alone can change the total by one point.
_SMALLEST_CHANGE = 2
# Fewer vital signs than this can raise a priority, but cannot make it low.
_FEWEST_SIGNS = 3


def news2_now(chart: Chart, total: int | None, has_item_of_three: bool) -> dict[str, Any]:
    """Return the board's NEWS2 columns.

    `total` is that of the complete set, or None if there is none or it is withheld.
    `has_item_of_three` says whether any item of that set, or charted since, scores 3.
    """
    at_least, missing = chart.newest.points, chart.missing
    is_partial = at_least is not None and (total is None or at_least > total)
    shown = at_least if is_partial else total
    lacking = f"no {listed(missing)}" if missing and shown is not None else None
    text = None if shown is None else str(shown)
    if is_partial:
        text = ", ".join(filter(None, [f"at least {shown}", lacking]))
    charted_at = chart.newest.charted_at if is_partial else chart.set_at
    return {
        "news2_at_least": at_least,
        "news2_missing": lacking,
        "news2_shown": shown,
        "news2_shown_text": text,
        "news2_shown_at": charted_at if shown is not None else None,
        "news2_round_drivers": chart.newest.drivers() if is_partial else None,
        "news2_priority": _priority(chart, total, shown, has_item_of_three),
        **_change(chart, shown, is_whole=not (is_partial or missing)),
    }


def _priority(
    chart: Chart, total: int | None, shown: int | None, has_item_of_three: bool
) -> str | None:
    newest, points = chart.newest, max(shown or 0, chart.last_known.points or 0)
    if points >= BANDS["high"]:
        return "high"
    if (
        (shown is not None and points >= BANDS["medium"])
        or has_item_of_three
        or 3 in map(newest.points_of, newest.items)
        # "Unrecordable" is more often a pressure too low to find than a typing error.
        or any(
            each.item != OXYGEN and each.problem in UNREADABLE and not each.fault
            for each in chart.readings
            if each.observed_at >= chart.since
        )
    ):
        return "raised"
    return "low" if total is not None or len(newest.signs) >= _FEWEST_SIGNS else None


def _change(chart: Chart, shown: int | None, is_whole: bool) -> dict[str, Any]:
    """Return the trend's columns. Part of a round can show a rise, but nothing else."""
    before = chart.a_day_before()
    trend = text = None
    if shown is not None and before.points is not None:
        not_then = [item for item in chart.newest.signs if item in before.missing]
        change = shown - before.points - sum(map(chart.newest.points_of, not_then))
        if change >= _SMALLEST_CHANGE:
            trend = "rising"
        elif is_whole and not before.missing:
            trend = "falling" if change <= -_SMALLEST_CHANGE else "steady"
    # With no trend, yesterday's figure is shown only if it is whole and nothing worse came since.
    if before.points is not None and (
        trend or (not before.missing and before.points >= chart.worst_of_the_day())
    ):
        words = {"rising": "up from", "falling": "down from", "steady": "steady, was", None: "was"}
        text = f"{words[trend]} {'at least ' if before.missing else ''}{before.points}"
    return {"news2_before": before.points, "news2_trend": trend, "news2_change_text": text}
