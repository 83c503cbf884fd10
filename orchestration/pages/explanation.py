"""One score, its change since the one before, and a stay's timeline, as text for a terminal."""

from zoneinfo import ZoneInfo

from orchestration.core.text import plain, table
from orchestration.core.times import shown
from orchestration.pages.reports.wording import TIMELINE, counted
from orchestration.warehouse.base import Row
from scoring.changes import Change, moved
from scoring.registry import MODELS
from scoring.terms import INTERCEPT


def describe_score(score: Row, before: Row | None, zone: ZoneInfo) -> str:
    """Each is a row like those of `reporting.scores`, with its `terms`."""
    revision = f", revision {score['revision']}" if "revision" in score else ""
    time = f" at {shown(score['prediction_time'], zone)}" if score["prediction_time"] else ""
    lines = [f"{_result(score)}{time} ({score['kind']}{revision})"]
    notes = {score["status"]: "reason", "release": "release_id", "note": "assumptions"}
    lines += [f"{label}: {plain(score[key])}" for label, key in notes.items() if score[key]]
    if terms := sorted(score["terms"], key=lambda term: (-term["contribution"], term["term"])):
        lines.append(
            table((_term(score["model"], each) for each in terms), ["term", "value", "adds"])
        )
        if before:
            lines += _changes(score, before, zone)
    return "\n".join(lines)


def describe_timeline(rows: list[Row], zone: ZoneInfo) -> str:
    """`rows` are from `reporting.patient_timeline`."""
    return table(
        (
            [shown(row["prediction_time"], zone), *(cell(row) for cell in TIMELINE.values())]
            for row in rows
        ),
        ["time", *TIMELINE],
    )


def _result(score: Row) -> str:
    if score["risk"] is not None:
        return f"risk {score['risk']:.2%} (linear predictor {score['linear_predictor']:.3f})"
    if score["points"] is not None:
        return f"{counted(score['points'], 'point')} ({score['band']})"
    if score["linear_predictor"] is not None:
        return f"linear predictor {score['linear_predictor']:.3f}"
    return "no score"


def _changes(score: Row, before: Row, zone: ZoneInfo) -> list[str]:
    model, earlier = score["model"], {term["term"]: term for term in before["terms"]}
    heading = f"\nBefore: {_result(before)} at {shown(before['prediction_time'], zone)}."
    if before["release_id"] != score["release_id"]:
        return [f"{heading} That was another release; --release compares like with like."]
    changes = moved(
        model,
        (
            Change(
                now["term"], then["value"], now["value"], now["contribution"] - then["contribution"]
            )
            for now in score["terms"]
            if (then := earlier.get(now["term"]))
        ),
    )
    inputs = MODELS[model].inputs
    rows = [
        (
            variable.label,
            variable.format(each.before),
            variable.format(each.now),
            _signed(each.effect),
        )
        for each in changes
        if round(each.effect, 4) and (variable := inputs[each.term])
    ]
    if not rows:
        return [f"{heading} No input that bears on the score can be shown to have moved."]
    return [heading, table(rows, ["what changed", "then", "now", "effect"])]


def _term(model: str, term: Row) -> tuple[str, str, str]:
    variable = MODELS[model].inputs[term["term"]]
    value = "" if term["term"] == INTERCEPT else variable.format(term["value"])
    return variable.label, value, _signed(term["contribution"])


def _signed(number: float) -> str:
    return f"{round(number, 4):+g}"
