"""`wardcast releases`"""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from orchestration.cli.output import current_site
from orchestration.core.errors import ConfigurationError, NothingYetError, WardcastError
from orchestration.core.site import Site
from orchestration.core.text import plain, table
from orchestration.core.times import shown
from orchestration.ledger.naming import row_named
from orchestration.ledger.reading import reading
from orchestration.warehouse.base import Row
from scoring.registry import RISK_MODELS

if TYPE_CHECKING:
    from scoring.release import Release


@click.group("releases")
def command() -> None:
    """Manage releases: each model's figures, with their provenance."""


@command.command("list")
def list_releases() -> None:
    """List this site's releases."""
    site = current_site()
    rows = [
        [
            *(row[name] for name in ("release_id", "origin", "population")),
            shown(row["added_at"], site.settings.zone),
            "in use" if row["is_active"] else "in shadow" if row.get("is_shadow") else "",
        ]
        for row in _held(site)
    ]
    click.echo(table(rows, ["release", "origin", "population", "added", ""]))


@command.command("show")
@click.argument("name", metavar="RELEASE")
def show(name: str) -> None:
    """Show a release's provenance and figures."""
    site = current_site()
    release = find_release(site, name)
    window = release.training_window
    facts = {
        "release": release.release_id,
        "origin": release.origin,
        "population": release.population,
        "source": release.source,
        "training window": f"{window.start} to {window.end}",
        "parent": release.parent_release_id,
        "dropped": "; ".join(release.dropped_predictors),
        "needs": release.needs,
        **release.parameters.model_dump(mode="json", exclude={"trees", "typical"}),
    }
    click.echo(table((label, fact) for label, fact in facts.items() if fact not in (None, "")))
    figures = release.terms or getattr(release.parameters, "typical", {})
    terms = [(term.name, term.label, figures.get(term.name)) for term in release.terms_used]
    heading = "coefficient" if release.terms else "typical value"
    click.echo("\n" + table(terms, ["term", "meaning", heading]))
    for note in release.notes:
        click.echo(f"\n{plain(note)}")
    with reading(site) as reader:
        assessments = reader.rows(
            "select * from {reporting}.assessments where release_id = :id order by assessment_id",
            id=release.release_id,
        )
    evidence = [
        (row["kind"], "yes" if row["passed"] else "no", site.folder / row["report_file"])
        for row in assessments
    ]
    if evidence:
        click.echo("\n" + table(evidence, ["evidence here", "met the limits", "report"]))
    if row_named(_held(site), name).get("is_shadow"):
        _show_band_changes(site, release)


@command.command("export")
@click.argument("name", metavar="RELEASE")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export(name: str, file: Path) -> None:
    """Write a release to a JSON file."""
    release = find_release(current_site(), name)
    document = release.to_json().encode()
    if file.exists() and file.read_bytes() != document:
        raise ConfigurationError(f"{file} already holds something else. Name a new file.")
    file.write_bytes(document)
    click.echo(f"Wrote {release.release_id} to {file}.")


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def import_release(file: Path) -> None:
    """Add a release from a JSON file, and print its id last. It scores once promoted."""
    from orchestration.ledger.releases import add_release
    from orchestration.steps.access import writing
    from scoring.release import MAX_DOCUMENT_BYTES, Release, ReleaseError

    site = current_site()
    with file.open("rb") as opened:
        try:
            release = Release.from_json(opened.read(MAX_DOCUMENT_BYTES + 1))
        except ReleaseError as error:
            raise WardcastError(f"{file}: {error}") from None
    with writing(site) as warehouse:
        is_new = add_release(site, warehouse, release)
    click.echo(
        "Added. Validate and promote it to put it in use."
        if is_new
        else "This site already has it."
    )
    click.echo(release.release_id)


@command.command("promote")
@click.argument("name", metavar="RELEASE")
@click.option("--reason", help="Why, for the record.")
@click.option("--accept", metavar="REASON", help="Override any refusal, for this recorded reason.")
def promote(name: str, reason: str | None, accept: str | None) -> None:
    """Put a release in use, if its evidence on this site meets the limits."""
    from orchestration.ledger.promotion import promote_on_evidence
    from orchestration.steps.scores.takedowns import changing_the_board

    if accept is not None and (reason is not None or not accept.strip()):
        raise ConfigurationError("Give the reason for overriding as --accept REASON, and only so.")
    site = current_site()
    release = find_release(site, name)
    with changing_the_board(site) as warehouse:
        after, overridden = promote_on_evidence(
            site, warehouse, release, accept or reason, accept=accept is not None
        )
    for refusal in overridden:
        click.echo(f"Overridden: {refusal}")
    click.echo(f"{release.release_id} scores {_coverage(site, after)}.")


@command.command("shadow")
@click.argument("name", metavar="RELEASE")
@click.option("--stop", is_flag=True, help="Stop scoring it. Its scores so far are kept.")
def shadow(name: str, stop: bool) -> None:
    """Score a candidate in every run, unseen by the wards, and show who would change band."""
    from orchestration.ledger.releases import set_shadow
    from orchestration.steps.access import writing

    site = current_site()
    release = find_release(site, name)
    with writing(site, bears_on_scores=False) as warehouse:
        is_changed = set_shadow(site, warehouse, release, stop=stop)
    if stop and not is_changed:
        raise WardcastError(f"{release.release_id} is not in shadow.")
    if stop:
        click.echo(f"{release.release_id} is no longer in shadow.")
        return
    click.echo(
        f"{release.release_id} is in shadow{', from the next run' * is_changed}. See "
        "reporting.shadow_scores, shadow_board and shadow_performance."
    )
    _show_band_changes(site, release)


def _show_band_changes(site: Site, release: "Release") -> None:
    with reading(site) as reader:
        rows = reader.rows(
            "select * from {reporting}.shadow_board where release_id = :id"
            " order by shadow_risk desc nulls last, admission_id",
            id=release.release_id,
        )
    if not any(row["band_in_use"] or row["shadow_band"] for row in rows):
        return
    changes = [
        [
            row["display_id"] or row["admission_id"],
            row["ward_name"],
            _banded(row["risk_in_use"], row["band_in_use"]),
            _banded(row["shadow_risk"], row["shadow_band"]),
        ]
        for row in rows
        if row["changes_band"]
    ]
    click.echo(f"\n{len(changes):,} of {len(rows):,} inpatients would change band.")
    if changes:
        click.echo(table(changes, ["patient", "ward", "now", "under this release"]))


def _banded(risk: float | None, band: str | None) -> str:
    return "no risk" if risk is None else f"{risk:.1%} {band or ''}"


@command.command("rollback")
@click.argument("name", metavar="MODEL|RELEASE")
@click.option("--reason", help="Why, for the record.")
def rollback(name: str, reason: str | None) -> None:
    """Undo a model's last promotion, and take that release's results off the board at once."""
    from orchestration.ledger import releases
    from orchestration.steps.scores.takedowns import changing_the_board

    site = current_site()
    model = name
    if name not in RISK_MODELS:
        row = row_named(_held(site), name)
        if not row["is_active"]:
            raise WardcastError(f"{row['release_id']} is not in use, so it cannot be rolled back.")
        model = row["model"]
    with changing_the_board(site) as warehouse:
        restored, after = releases.roll_back(warehouse, model, reason)
    click.echo("The results of the release that was rolled back are off the board.")
    click.echo(f"{restored or f'No release of {model}'} scores {_coverage(site, after)}.")


def find_release(site: Site, name: str) -> "Release":
    from scoring.release import Release

    return Release.from_json(row_named(_held(site), name)["document"])


def _held(site: Site) -> list[Row]:
    query = "select * from {reporting}.releases order by model, added_at"
    try:
        with reading(site) as reader:
            return reader.rows(query)
    except NothingYetError:
        from orchestration.steps.access import writing

        with writing(site) as warehouse:
            return warehouse.execute(query)


def _coverage(site: Site, after: datetime | None) -> str:
    if after is None:
        return "all times, from the first run"
    return f"the times after {shown(after, site.settings.zone)}, from the next run with newer data"
