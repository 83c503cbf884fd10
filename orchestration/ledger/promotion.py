"""Whether this site's evidence allows a release to be promoted. See docs/releases.md."""

import json
from collections.abc import Iterator
from datetime import datetime

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.ledger import releases
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.fitting import limits
from scoring.fitting.options import Scope
from scoring.registry import MODELS
from scoring.release import Release


def promote_on_evidence(
    site: Site, warehouse: Warehouse, release: Release, reason: str | None, *, accept: bool = False
) -> tuple[datetime | None, list[str]]:
    """Promote if this site's assessments allow it, or `accept` overrides its refusals.

    Returns the time after which the release scores, and the refusals overridden.
    """
    releases.check_promotable(site, warehouse, release)
    active = releases.active_release(site, warehouse, release.model)
    active_id = active.release_id if active else None
    made = evidence_on(warehouse, release)
    own = [each for each in made if each["release_id"] == release.release_id]
    judged = next(filter(is_whole, reversed(own)), own[-1] if own else {})
    refusals = list(_refusals(judged, release, active_id))
    refusals += standing_refusals(made, active_id, apart_from=judged)
    if refusals and not accept:
        report = f"See {site.folder / judged['report_file']}. " if judged else ""
        raise WardcastError(
            "\n  ".join([f"Promotion of {release.release_id} is refused.", *refusals])
            + f"\n{report}To promote it all the same, give --accept REASON, which is recorded."
        )
    after = releases.promote(
        site,
        warehouse,
        release,
        reason or "Its evidence met every limit.",
        assessment_id=judged.get("assessment_id"),
        overridden="\n".join(refusals) or None,
    )
    return after, refusals


def evidence_on(warehouse: Warehouse, release: Release) -> list[Row]:
    """Return the assessments of a release, and of any other with the same figures, oldest first.

    A repeated fit with other resampling, or a copy with other notes, has another id.
    """
    figures = release.terms, release.parameters, release.prerequisite
    same = {
        name
        for name, each in releases.held(warehouse, release.model).items()
        if (each.terms, each.parameters, each.prerequisite) == figures
    }
    rows = warehouse.execute(
        "select assessments.*, coalesce(figures.deaths, 0) as deaths"
        " from {ledger}.assessments as assessments left join {ledger}.assessment_figures as figures"
        " on assessments.assessment_id = figures.assessment_id and figures.sample = 'held_out'"
        " and figures.measure = 'auroc' and figures.subgroup is null and figures.comparator is null"
        " where assessments.model = :model order by assessments.assessment_id",
        model=release.model,
    )
    return [row for row in rows if row["release_id"] in same]


def _refusals(judged: Row, release: Release, active_id: str | None) -> Iterator[str]:
    cure = f"Run `wardcast validate {release.release_id}`."
    if not judged:
        yield f"It has not been tested on this site's patients. {cure}"
        return
    yield from (judged["refusals"] or "").splitlines()
    if not is_whole(judged):
        yield f"It has been tested on only part of this site. {cure}"
    if limits.SHARE_SCORED not in _checks(judged):
        yield f"It has not been judged by the present limits. {cure}"
    if active_id and active_id != judged["active_release_id"]:
        yield f"It has not been compared with {active_id}, now in use. {cure}"


def standing_refusals(
    made: list[Row], active_id: str | None, apart_from: Row | None = None
) -> list[str]:
    """Return the limits on performance that any of these missed, and that none has cleared."""
    return [
        f"In assessment {each['assessment_id']}: {check.refusal}"
        for each in made
        if each is not apart_from
        for check in _missed(each, active_id)
        if not any(_clears(later, each, check.name) for later in made)
    ]


def _missed(assessment: Row, active_id: str | None) -> list[limits.Check]:
    """A test sample that was too small shows nothing, and nor does a loss to a former release."""
    checks = _checks(assessment)
    checks.pop(limits.DEVELOPMENT_SIZE, None)
    if limits.TEST_SIZE not in checks or not checks[limits.TEST_SIZE].passed:
        return []
    is_outdated = assessment["active_release_id"] != active_id
    return [
        check
        for name, check in checks.items()
        if not check.passed and not (is_outdated and name.endswith(limits.AGAINST_ACTIVE))
    ]


def _clears(later: Row, earlier: Row, name: str) -> bool:
    """Only a whole validation of the same place, with enough new deaths, clears a limit."""
    check, hospital = _checks(later).get(name), json.loads(earlier["options"])["hospital"]
    return (
        later["assessment_id"] > earlier["assessment_id"]
        and later["kind"] == "validation"
        and Scope(**json.loads(later["options"])) == Scope(hospital=hospital)
        and later["deaths"] >= earlier["deaths"] + limits.MIN_HELD_OUT_DEATHS
        and (earlier["kind"] != "validation" or later["as_of"] > earlier["as_of"])
        and bool(check and check.passed)
    )


def _checks(assessment: Row) -> dict[str, limits.Check]:
    return {check["name"]: limits.Check(**check) for check in json.loads(assessment["checks"])}


def is_whole(assessment: Row) -> bool:
    """Return whether an assessment covered the whole site, and not a part that someone chose."""
    options = json.loads(assessment["options"])
    if assessment["kind"] == "validation":
        return Scope(**options) == Scope()
    is_early_only = MODELS[assessment["model"]].at_landmarks and options.get("first_landmarks")
    return options["hospital"] is None and options["until"] is None and not is_early_only
