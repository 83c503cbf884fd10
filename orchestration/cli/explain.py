"""`wardcast explain`"""

from textwrap import indent

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.core.text import plain, table
from orchestration.core.times import shown
from orchestration.ledger.reading import reading
from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.registry import MODELS
from scoring.specification import ADMISSIONS, Model
from scoring.terms import INTERCEPT


@click.command("explain")
@click.argument("admission_id")
def command(admission_id: str) -> None:
    """Show each model's latest score, term by term, or why there is none."""
    with reading(current_site()) as reader:
        heading, reasons = _situation(current_site(), reader, admission_id)
        scores = reader.rows(
            "select * from {reporting}.scores where admission_id = :id"
            " order by prediction_time, kind = 'current'",
            id=admission_id,
        )
        ended_at = reasons.get("ended_at")
        # A current score from before a late discharge arrived stays in history, but is not news.
        latest = {
            score["model"]: score
            for score in scores
            if not (
                ended_at and score["kind"] == "current" and score["prediction_time"] >= ended_at
            )
        }
        click.echo(heading)
        if doubts := reasons.get("doubts"):
            click.echo(f"In doubt: {plain(doubts)}.")
        for name, model in MODELS.items():
            prefix = f"{name}_"
            columns = {
                key.removeprefix(prefix): reasons[key] for key in reasons if key.startswith(prefix)
            }
            click.echo(f"\n{name}: {model.question}")
            click.echo(indent(_result(current_site(), reader, columns, latest.get(name)), "  "))


def _result(site: Site, reader: Reader, board: Row, score: Row | None) -> str:
    """Explain what the board shows for one model. `board` has its columns, without their prefix."""
    # The board may show a later round of vital signs than the one that was scored.
    charted = board.get("shown_at") and shown(board["shown_at"], site.settings.zone)
    if board.get("shown") not in (None, board.get("points")):
        drivers = board["round_drivers"] or "no item scores"
        return f"{board['shown_text']}, charted by {charted}\n{drivers}"
    if score is None or board.get("status") in ("withheld", "not_eligible"):
        return f"{board.get('status') or 'not_eligible'}: {plain(board.get('reason'))}"
    heading = f"vital signs charted at {charted}\n" if charted else ""
    return heading + _score(site, reader, score)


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


def _score(site: Site, reader: Reader, score: Row) -> str:
    if score["risk"] is not None:
        result = f"risk {score['risk']:.2%} (linear predictor {score['linear_predictor']:.3f})"
    elif score["points"] is not None:
        result = f"{score['points']} points ({score['band']})"
    elif score["linear_predictor"] is not None:
        result = f"linear predictor {score['linear_predictor']:.3f}"
    else:
        result = "no score"
    time = shown(score["prediction_time"], site.settings.zone)
    lines = [f"{result} at {time} ({score['kind']}, revision {score['revision']})"]
    for label, key in [
        (score["status"], "reason"),
        ("release", "release_id"),
        ("note", "assumptions"),
    ]:
        if score[key]:
            lines.append(f"{label}: {plain(score[key])}")
    terms = reader.rows(
        "select term, value, contribution from {reporting}.score_inputs"
        " where revision_id = :id order by contribution desc, term",
        id=score["revision_id"],
    )
    if terms:
        lines.append(
            table((_term(score["model"], term) for term in terms), ["term", "value", "adds"])
        )
    return "\n".join(lines)


def _term(model: str, term: Row) -> tuple[str, str, str]:
    variable = MODELS[model].inputs[term["term"]]
    value = "" if term["term"] == INTERCEPT else variable.format(term["value"])
    return variable.label, value, f"{round(term['contribution'], 4):+g}"
