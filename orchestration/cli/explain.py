"""`wardcast explain`"""

from datetime import datetime
from textwrap import indent

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.core.text import plain
from orchestration.core.times import read_time, shown
from orchestration.ledger.reading import reading
from orchestration.pages.explanation import describe_score, describe_timeline
from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.registry import MODELS
from scoring.specification import ADMISSIONS, Model

_TIMELINE_ROWS = 14


@click.command("explain")
@click.argument("admission_id")
@click.option("--at", metavar="TIME", help="Show the last scores made for this time or before.")
@click.option("--release", metavar="RELEASE", help="Score with this release. Nothing is stored.")
def command(admission_id: str, at: str | None, release: str | None) -> None:
    """Show each model's score term by term, or why there is none, and what has changed."""
    site = current_site()
    zone = site.settings.zone
    until = read_time(at, zone, "The time") if at else None
    with reading(site) as reader:
        heading, situation = _situation(site, reader, admission_id)
        if until:
            _refuse_outside_stay(site, reader, admission_id, until)
            heading += f" As it stood at {shown(until, zone)}, by today's records."
        elif doubts := situation.get("doubts"):
            heading += f"\nIn doubt: {plain(doubts)}."
        if reader.has_view("takedowns"):
            heading += "".join(map(_takedown, reader.rows("select * from {reporting}.takedowns")))
        if not release:
            click.echo("\n\n".join([heading, *_stored(site, reader, situation, until)]))
            return
    from orchestration.admin.rescoring import rescore

    name, scores = rescore(site, admission_id, release)
    score, before = _last_two(scores, until)
    text = describe_score(score, before, zone) if score else _no_score(situation, name, until)
    click.echo(f"{heading}\n\n{name}: {MODELS[name].question}\n{indent(text, '  ')}")


def _takedown(row: Row) -> str:
    what, why = row["model"] or "some input", row["kind"].replace("_", " ")
    return f"\nTaken off the board: {what} ({why})."


def _stored(site: Site, reader: Reader, situation: Row, until: datetime | None) -> list[str]:
    """Return a section for each model, and then the timeline."""

    def of_stay(view: str, order: str) -> list[Row]:
        query = f"select * from {{reporting}}.{view} where admission_id = :id order by {order}"
        rows = reader.rows(query, id=situation["admission_id"])
        # A current score from before a late discharge arrived stays in history, but is not news.
        ended_at = situation.get("ended_at") or datetime.max
        return [
            row
            for row in rows
            if row["prediction_time"] < ended_at or row.get("kind", "current") != "current"
        ]

    scores, sections = of_stay("scores", "prediction_time, kind = 'current'"), []
    for name, model in MODELS.items():
        score, before = _last_two([row for row in scores if row["model"] == name], until)
        for each in filter(None, [score, before]):
            query = "select * from {reporting}.score_inputs where revision_id = :id"
            is_shown = each["status"] != "withheld"
            each["terms"] = reader.rows(query, id=each["revision_id"]) if is_shown else []
        text = _result(site, situation, name, score, before, until)
        sections.append(f"{name}: {model.question}\n{indent(text, '  ')}")
    if reader.has_view("patient_timeline"):
        rows = of_stay("patient_timeline", "prediction_time")
        if rows := [row for row in rows if row["prediction_time"] <= (until or datetime.max)]:
            timeline = describe_timeline(rows[-_TIMELINE_ROWS:], site.settings.zone)
            sections.append(f"Timeline\n{indent(timeline, '  ')}")
    return sections


def _last_two(scores: list[Row], until: datetime | None) -> tuple[Row | None, Row | None]:
    """Return the last score up to a time, and the last earlier one that has a result."""
    known = [row for row in scores if not until or (row["prediction_time"] or until) <= until]
    if not known:
        return None, None
    earlier = [
        row
        for row in known[:-1]
        if row["status"] in ("scored", "rank_only")
        and row["prediction_time"] < known[-1]["prediction_time"]
    ]
    return known[-1], earlier[-1] if earlier else None


def _result(
    site: Site,
    situation: Row,
    name: str,
    score: Row | None,
    before: Row | None,
    until: datetime | None,
) -> str:
    """Explain one model's score. With no time given, that is what the board shows."""
    zone, prefix = site.settings.zone, f"{name}_"
    board = {
        key.removeprefix(prefix): situation[key] for key in situation if key.startswith(prefix)
    }
    if until:
        return describe_score(score, before, zone) if score else _no_score(situation, name, until)
    # The board may show a later round of vital signs than the one that was scored.
    charted = board.get("shown_at") and shown(board["shown_at"], zone)
    if board.get("shown") not in (None, board.get("points")):
        drivers = board["round_drivers"] or "no item scores"
        return f"{board['shown_text']}, charted by {charted}\n{drivers}"
    if score is None or board.get("status") in ("withheld", "not_eligible"):
        return _no_score(situation, name, None)
    heading = f"vital signs charted at {charted}\n" if charted else ""
    return heading + describe_score(score, before, zone)


def _no_score(situation: Row, name: str, until: datetime | None) -> str:
    if until:
        return "no score had been made by then"
    status = situation.get(f"{name}_status") or "not_eligible"
    return f"{status}: {plain(situation.get(f'{name}_reason'))}"


def _refuse_outside_stay(site: Site, reader: Reader, admission_id: str, time: datetime) -> None:
    """Scores from the edge of the stay would pass for those of a mistyped time."""
    (stay,) = reader.rows(
        "select admitted_at, coalesce(ended_at, as_of) as last"
        " from {reporting}.admissions cross join {reporting}.data_status where admission_id = :id",
        id=admission_id,
    )
    first, last, zone = stay["admitted_at"] or stay["last"], stay["last"], site.settings.zone
    if not first <= time <= last:
        raise WardcastError(
            f"{shown(time, zone)} is outside this stay, which is known from {shown(first, zone)} "
            f"to {shown(last, zone)}."
        )


def _why_not_scored(model: Model, admission: Row) -> str:
    """Return the reason why a stay that has ended has no score from a model."""
    columns = (rows.ineligible_column for rows in model.rows if rows.mart == ADMISSIONS)
    reason = admission.get(next(columns, None) or "")
    return reason or "the stay had no landmark in this site's population"


def _situation(site: Site, reader: Reader, admission_id: str) -> tuple[str, Row]:
    """Return a heading, and the admission's row of the board or its reasons for no scores."""
    zone = site.settings.zone
    name = f"Admission {plain(admission_id)}"
    for row in reader.rows(
        "select * from {reporting}.ward_board where admission_id = :id", id=admission_id
    ):
        place = f"on {plain(row['ward'])}" if row["ward"] else "in hospital"
        return f"{name}: {place} as of {shown(row['as_of'], zone)}.", row
    for row in reader.rows(
        "select * from {reporting}.admission_outcomes where admission_id = :id", id=admission_id
    ):
        reasons = {
            f"{model.name}_reason": _why_not_scored(model, features)
            for features in reader.rows(
                "select * from {marts}.admission_features where admission_id = :id", id=admission_id
            )
            for model in MODELS.values()
        }
        return f"{name}: ended {shown(row['ended_at'], zone)}, {row['outcome']}.", row | reasons
    rejected = reader.rows(
        "select reason, advice from {marts}.rejected_rows"
        " where table_name = 'admissions' and owner = :owner",
        owner=f"admission:{admission_id}",
    )
    if rejected:
        raise WardcastError(
            f"That admission was set aside ({rejected[-1]['reason']}). {rejected[-1]['advice']}"
        )
    raise WardcastError(
        "The last published run has no such admission: it is unknown, cancelled or later than the "
        "as-of time. Ids are exact text; reporting.ward_board lists the inpatients'."
    )
