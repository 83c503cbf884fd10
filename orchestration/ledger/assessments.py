"""The evidence produced on this site."""

import getpass
import json
from dataclasses import asdict
from typing import TYPE_CHECKING

from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger import releases
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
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
        held_out_hospital=findings.hold_out.hospital,
        held_out_since=findings.hold_out.since,
        held_out_share=findings.hold_out.share,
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
