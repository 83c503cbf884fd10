"""All that a study found, as aggregates only. Reports and tables are made from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from math import isfinite
from typing import Any, Literal

from scoring.disclosure import is_small, unless_small
from scoring.evaluation.explained import ExplainedVariation
from scoring.evaluation.intervals import Estimate
from scoring.evaluation.sample_size import SampleSize
from scoring.fitting.assessment import Assessment, Performance
from scoring.fitting.benchmark import Effect
from scoring.fitting.history import HoldOut, Training
from scoring.fitting.limits import Check
from scoring.fitting.options import Scope
from scoring.fitting.resampling import Resampled
from scoring.fitting.samples import Flow, Sample
from scoring.release import Release

Kind = Literal["fit", "recalibration", "validation"]


@dataclass
class StudyFindings:
    """A study fills these in as it goes. If it made no model, it has a `failure`."""

    kind: Kind
    model: str
    options: Scope
    as_of: datetime
    is_synthetic: bool
    active_release_id: str | None
    eligible: Flow
    release: Release | None = None
    failure: str | None = None
    method: str = ""
    development: Sample | None = None
    test: Sample | None = None
    hold_out: HoldOut = field(default_factory=HoldOut)
    training: Training | None = None
    sample_size: SampleSize | None = None
    standard_errors: dict[str, float] = field(default_factory=dict)
    apparent: dict[str, float] = field(default_factory=dict)
    resampled: Resampled | None = None
    assessment: Assessment | None = None
    explained: dict[str, ExplainedVariation] = field(default_factory=dict)
    effects: list[Effect] = field(default_factory=list)
    # For trees: each input's mean absolute contribution, by label, largest first.
    importance: dict[str, float] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)

    @property
    def refusals(self) -> list[str]:
        failed = [check.refusal for check in self.checks if not check.passed]
        return [self.failure] if self.failure else failed

    def figures(self) -> Iterator[dict[str, Any]]:
        """One record for each measure, with small counts withheld."""
        if self.development:
            counts = self.development.flow.admissions, self.development.deaths
            resampled = self.resampled.measures if self.resampled else {}
            for sample, measures in {"apparent": self.apparent, "resampled": resampled}.items():
                estimates = {name: Estimate(value) for name, value in measures.items()}
                yield from _records(Performance(*counts, estimates), sample)
        if not self.assessment:
            return
        yield from _records(self.assessment.overall, "held_out")
        for grouping, groups in self.assessment.subgroups.items():
            # Otherwise the hidden subgroup's counts would follow by subtraction.
            hides = any(is_small(n) for g in groups.values() for n in (g.admissions, g.deaths))
            for name, performance in groups.items():
                for record in _records(performance, "held_out"):
                    hidden = {"admissions": None, "deaths": None} if hides else {}
                    yield record | {"subgroup_kind": grouping, "subgroup": name} | hidden
        if as_of := self.assessment.as_of:
            yield from _records(as_of.overall, "as_of")
        for sample, assessment in {"held_out": self.assessment, "as_of": as_of}.items():
            for name, comparator in assessment.comparators.items() if assessment else ():
                for record in _records(comparator, sample):
                    yield record | {"comparator": name}


def _records(performance: Performance, sample: str) -> Iterator[dict[str, Any]]:
    for measure, estimate in performance.measures.items():
        yield {
            "sample": sample,
            "subgroup_kind": None,
            "subgroup": None,
            "comparator": None,
            "measure": measure,
            **{name: x if isfinite(x) else None for name, x in vars(estimate).items()},
            "admissions": unless_small(performance.admissions),
            "deaths": unless_small(performance.deaths),
        }
