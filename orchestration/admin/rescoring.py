"""Scoring one admission with any release, without storing the result."""

from dataclasses import dataclass

from pydantic import TypeAdapter

from orchestration.admin.fitting.marts import settled_marts
from orchestration.core.site import Site
from orchestration.ledger.releases import Coverage, named
from orchestration.ledger.runs import last_publication
from orchestration.steps.quality.exposures import read_exposures
from orchestration.steps.quality.history import read_findings
from orchestration.steps.scores.applying import apply_models
from orchestration.steps.scores.batches import Batch
from orchestration.warehouse.base import Row, quoted
from scoring.faults import Fault


@dataclass(frozen=True)
class _OneAdmission(Batch):
    admission_id: str

    @property
    def condition(self) -> str:
        return f"admission_id = {quoted(self.admission_id)}"


def rescore(site: Site, admission_id: str, release_name: str) -> tuple[str, list[Row]]:
    """Return the release's model, and its scores of the stay, oldest first, each with `terms`."""
    with settled_marts(site) as warehouse:
        release, published = named(warehouse, release_name), last_publication(warehouse)
        assert published
        batch = _OneAdmission(warehouse, 0, 1, admission_id)
        absent = TypeAdapter(dict[str, Fault]).validate_json(published.faults)
        findings = read_findings(warehouse, published.run_id)
        exposures = read_exposures(warehouse, findings, batch.condition)
        coverage = {release.model: [Coverage(release, None)]}
        applied = list(apply_models(batch, published.as_of, coverage, absent, exposures))
    rows = []
    for each in applied:
        scores, terms = (
            frame.astype(object).where(frame.notna(), None).to_dict("records")
            for frame in (each.result.scores, each.result.inputs)
        )
        for position, score in enumerate(scores):
            rows.append(score | {"terms": [term for term in terms if term["row"] == position]})
    timed = [row for row in rows if row["prediction_time"]]
    timed.sort(key=lambda row: (row["prediction_time"], row["kind"] == "current"))
    return release.model, timed or rows
