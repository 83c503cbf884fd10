"""`wardcast explain`"""

from textwrap import indent

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.core.text import plain, table
from orchestration.core.times import shown
from orchestration.ledger.reading import reading
from orchestration.pages.reports.wording import QUESTIONS
from orchestration.warehouse.base import Row
from orchestration.warehouse.reader import Reader
from scoring.catalogue import MODELS, input_named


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
        for model in MODELS:
            click.echo(f"\n{model}: {QUESTIONS[model]}")
            status, reason = reasons.get(f"{model}_status"), reasons.get(f"{model}_reason")
            if model == "news2" and reasons.get("news2_shown") not in (
                None,
                reasons.get("news2_points"),
            ):
                drivers = reasons["news2_round_drivers"]
                time = shown(reasons["news2_shown_at"], current_site().settings.zone)
                click.echo(f"  {reasons['news2_shown_text']}, charted by {time}")
                click.echo(f"  {drivers or 'no item scores'}")
            elif model in latest and status not in ("withheld", "not_eligible"):
                if model == "news2" and (at := reasons.get("news2_shown_at")):
                    click.echo(
                        f"  vital signs charted at {shown(at, current_site().settings.zone)}"
                    )
                click.echo(indent(_score(current_site(), reader, latest[model]), "  "))
            else:
                click.echo(f"  {status or 'not_eligible'}: {plain(reason)}")


def _situation(site: Site, reader: Reader, admission_id: str) -> tuple[str, Row]:
    """A line on where the admission stands, and the reasons for any model that has no score."""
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
            f"{model}_reason": features.get(f"{model}_ineligible_reason")
            or "the stay had no landmark in this site's population"
            for features in reader.rows(
                "select * from {marts}.admission_features where admission_id = :id", id=admission_id
            )
            for model in MODELS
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
    variable = input_named(model, term["term"])
    value = "" if term["term"] == "intercept" else variable.format(term["value"])
    return variable.label, value, f"{round(term['contribution'], 4):+g}"
