"""The evidence produced on this site, and the promotions that it allows."""

import getpass
import json
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

from orchestration.core.errors import WardcastError
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger import releases
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.fitting.options import Scope
from scoring.registry import MODELS
from scoring.release import Release

if TYPE_CHECKING:
    from scoring.fitting.findings import StudyFindings


def next_assessment_id(warehouse: Warehouse) -> int:
    return int(warehouse.value("select count(*) + 1 from {ledger}.assessments"))


def record_assessment(
    site: Site,
    warehouse: Warehouse,
    assessment_id: int,
    findings: "StudyFindings",
    report_file: str,
) -> None:
    import pyarrow as pa

    release, training = findings.release, findings.training
    if release:
        releases.add_release(site, warehouse, release)
    warehouse.insert(
        "{ledger}.assessments",
        assessment_id=assessment_id,
        kind=findings.kind,
        model=findings.model,
        release_id=release.release_id if release else None,
        made_at=now(),
        made_by=getpass.getuser(),
        as_of=findings.as_of,
        options=findings.options.model_dump_json(),
        development_start=training.start if training else None,
        development_end=training.end if training else None,
        only_hospital=training.only_hospital if training else None,
        held_out_hospital=training.except_hospital if training else None,
        active_release_id=findings.active_release_id,
        passed=not findings.refusals,
        refusals="\n".join(findings.refusals) or None,
        checks=json.dumps([asdict(check) for check in findings.checks]),
        report_file=report_file,
    )
    if figures := [{"assessment_id": assessment_id, **each} for each in findings.figures()]:
        warehouse.append("{ledger}.assessment_figures", pa.Table.from_pylist(figures))


def developments(warehouse: Warehouse, release: Release) -> list[Row]:
    """This site's fits and recalibrations that gave the release, or an ancestor, its figures.

    Equal coefficients count as the same figures, so an edited copy has the same past.
    """
    held = releases.held(warehouse, release.model)
    lineage = [release]
    while parent := held.get(lineage[-1].parent_release_id or ""):
        lineage.append(parent)
    return [
        row
        for row in warehouse.execute(
            "select * from {ledger}.assessments where model = :model and kind != 'validation'"
            " and release_id is not null order by assessment_id",
            model=release.model,
        )
        if any(_same_figures(held[row["release_id"]], each) for each in lineage)
    ]


def _same_figures(made: Release, other: Release) -> bool:
    # A new level alone keeps its parent's coefficients, but the parent never saw that data.
    if made.parent_release_id or not made.parameters.has_coefficients:
        return (made.terms, made.parameters) == (other.terms, other.parameters)
    return made.terms == other.terms


def promote_on_evidence(
    site: Site, warehouse: Warehouse, release: Release, reason: str | None, *, accept: bool = False
) -> tuple[datetime | None, list[str]]:
    """Promote if this site's assessments allow it, or `accept` overrides its refusals.

    Returns the time after which the release scores, and the refusals overridden.
    """
    releases.check_promotable(site, warehouse, release)
    made = warehouse.execute(
        "select * from {ledger}.assessments where release_id = :id order by assessment_id",
        id=release.release_id,
    )
    assessment = next(filter(is_whole, reversed(made)), made[-1] if made else {})
    refusals = _refusals(site, warehouse, release, assessment)
    # A test of part of the site can find a fault, but cannot clear one.
    refusals += [
        f"In assessment {later['assessment_id']}, of part of the site: {refusal}"
        for later in made
        if later["assessment_id"] > assessment["assessment_id"]
        for refusal in performance_refusals(later)
    ]
    if refusals and not accept:
        report = f"See {site.folder / assessment['report_file']}. " if made else ""
        raise WardcastError(
            "\n  ".join([f"Promotion of {release.release_id} is refused.", *refusals])
            + f"\n{report}To promote it all the same, give --accept REASON, which is recorded."
        )
    after = releases.promote(
        site,
        warehouse,
        release,
        reason or "Its evidence met every limit.",
        assessment_id=assessment.get("assessment_id"),
        overridden="\n".join(refusals) or None,
    )
    return after, refusals


def _refusals(
    site: Site, warehouse: Warehouse, release: Release, assessment: dict[str, Any]
) -> list[str]:
    cure = f"Run `wardcast validate {release.release_id}`."
    if not assessment:
        return [f"It has not been tested on this site's patients. {cure}"]
    refusals = (assessment["refusals"] or "").splitlines()
    if not is_whole(assessment):
        refusals.append(f"It has been tested on only part of this site. {cure}")
    active = releases.active_release(site, warehouse, release.model)
    if active and active.release_id != assessment["active_release_id"]:
        refusals.append(f"It has not been compared with {active.release_id}, now in use. {cure}")
    return refusals


def is_whole(assessment: Row) -> bool:
    """Return whether an assessment covered the whole site, and not a part that someone chose."""
    options = json.loads(assessment["options"])
    if assessment["kind"] == "validation":
        return Scope(**options) == Scope()
    is_early_only = MODELS[assessment["model"]].at_landmarks and options.get("first_landmarks")
    return options["hospital"] is None and not is_early_only


def performance_refusals(assessment: Row) -> list[str]:
    """Return the limits on performance that it missed, unless its test sample was too small."""
    from scoring.fitting.gate import DEVELOPMENT_SIZE, TEST_SIZE, Check

    checks = {check["name"]: Check(**check) for check in json.loads(assessment["checks"])}
    checks.pop(DEVELOPMENT_SIZE, None)
    if TEST_SIZE not in checks or not checks[TEST_SIZE].passed:
        return []
    return [check.refusal for check in checks.values() if not check.passed]
