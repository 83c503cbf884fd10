"""Fitting, recalibrating and validating: each takes a history and returns its findings.

The release is the model of the development rows. It is never refitted with the held-out rows, so
the evidence reported is that of the very figures released.
"""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from scoring.disclosure import SMALLEST_CELL, counted, unless_small
from scoring.estimators.errors import FitError, NoEventsError, TooFewRowsError
from scoring.evaluation.summary import headline_measures
from scoring.fitting import gate, methods, recalibration
from scoring.fitting.assessment import assess, assess_as_of_scores, coverage_of, result_column
from scoring.fitting.benchmark import Benchmark, importance
from scoring.fitting.candidates import Candidates, find_candidates, values_by_variable
from scoring.fitting.cohort import Cohort
from scoring.fitting.eligibility import eligible, hold_out_for, split, unseen
from scoring.fitting.findings import Kind, StudyFindings
from scoring.fitting.history import SiteHistory, Training
from scoring.fitting.limits import Check
from scoring.fitting.options import FitOptions, RecalibrationOptions, Scope, StudyDesign
from scoring.fitting.procedure import Procedure, Say
from scoring.fitting.resampling import resample
from scoring.fitting.samples import Flow, describe
from scoring.release import FORMAT_VERSION, Release

_COVID_SHARE = 0.9


def fit(history: SiteHistory, model: str, options: FitOptions, say: Say) -> StudyFindings:
    """Run the model's published method on the development rows, and test it on the rest."""
    horizon, first_landmarks = options.horizon_of(model), options.first_landmarks_of(model)
    cohort = eligible(history, model, options, horizon, first_landmarks)
    findings = _begin("fit", cohort, options)
    findings.hold_out = hold_out_for(cohort, options)
    development, test = split(cohort, findings.hold_out)
    findings.development, findings.test = describe(development, {}), describe(test, {})
    # Sums then round alike however many cores there are, and resamples can share them.
    with threadpool_limits(1):
        try:
            candidates = find_candidates(development, options)
            development = candidates.cohort
            findings.development = describe(development, {})
            size = _judge_size(findings, candidates)
            procedure = procedure_for(candidates, options, not size.passed, say)
            release = _develop(findings, development, procedure, options, say, candidates)
        except FitError as error:
            return replace(findings, failure=str(error))
        if not release.parameters.has_coefficients:
            findings.importance = importance(development, release, options.seed)
            return _with_evidence(_test(findings, test, release, size, say))
        say("the random-forest benchmark")
        benchmark = Benchmark(candidates, release, options.seed)
        findings.explained = benchmark.explained()
        findings.effects = benchmark.effects(list(findings.explained))
        return _with_evidence(_test(findings, test, release, size, say, benchmark))


def procedure_for(
    candidates: Candidates, options: FitOptions, is_too_small: bool, say: Say
) -> Procedure:
    variant = candidates.cohort.specification.fitting.variant(options.variant)
    method = import_module(f"{methods.__name__}.{variant.method}")
    return method.procedure(candidates, options, is_too_small, say)


def recalibrate(
    history: SiteHistory,
    parent: Release,
    trainings: Sequence[Training],
    options: RecalibrationOptions,
    say: Say,
) -> StudyFindings:
    """Update a release on rows that neither it nor its ancestors were trained on."""
    cohort = unseen(eligible(history, parent.model, options, parent.horizon_hours), trainings)
    findings = _begin("recalibration", cohort, options)
    findings.hold_out = hold_out_for(cohort, options)
    development, test = split(cohort, findings.hold_out)
    development, scores = development.scored_by(parent, "linear_predictor")
    findings.development, findings.test = describe(development, {}), describe(test, {})
    findings.checks = [size := gate.enough_deaths(development.deaths)]
    predictor = scores["linear_predictor"].dropna().to_numpy()
    with threadpool_limits(1):
        try:
            _require_deaths(development, SMALLEST_CELL)
            procedure = recalibration.procedure(development, parent, predictor, options.slope)
            release = _develop(findings, development, procedure, options, say, parent)
        except FitError as error:
            return replace(findings, failure=str(error))
        return _with_evidence(_test(findings, test, release, size, say))


def validate(
    history: SiteHistory,
    release: Release,
    trainings: Sequence[Training],
    development: Check | None,
    scope: Scope,
    say: Say,
) -> StudyFindings:
    """Test a release as it stands. `development` is as in `gate.judge`."""
    cohort = unseen(eligible(history, release.model, scope, release.horizon_hours), trainings)
    findings = _begin("validation", cohort, scope)
    with threadpool_limits(1):
        return _test(findings, replace(cohort, exclusions=()), release, development, say)


def predictions(
    history: SiteHistory, release: Release, trainings: Sequence[Training], scope: Scope
) -> pd.DataFrame:
    """Return each prediction that `validate` judges, with 1 for a death and 0 otherwise."""
    cohort = unseen(eligible(history, release.model, scope, release.horizon_hours), trainings)
    cohort, scores = cohort.scored_by(release, result_column(release))
    risk = scores["risk"].loc[cohort.rows.index].to_numpy()
    return cohort.keys().assign(risk=risk, outcome=cohort.died.astype(int))


def _begin(kind: Kind, cohort: Cohort, options: Scope) -> StudyFindings:
    history, model = cohort.history, cohort.model
    active = history.active[model].release_id if model in history.active else None
    return StudyFindings(
        kind, model, options, history.as_of, history.is_synthetic, active, Flow.of(cohort)
    )


def _judge_size(findings: StudyFindings, candidates: Candidates) -> Check:
    cohort = candidates.cohort
    # Riley's minimum takes rows as independent, which a stay's landmarks are not.
    is_by_admission = not cohort.specification.at_landmarks
    size = gate.enough_deaths(cohort.deaths)
    if 0 < (mortality := cohort.died.sum() / max(len(cohort), 1)) < 1:
        findings.sample_size = gate.riley(len(candidates.terms), mortality)
        if is_by_admission:
            size = gate.enough_admissions(len(cohort), findings.sample_size)
    findings.checks = [size]
    # A logistic model with more coefficients than deaths can only separate them.
    _require_deaths(cohort, len(candidates.terms) + 1 if is_by_admission else 2)
    return size


def _require_deaths(cohort: Cohort, needed: int) -> None:
    if cohort.deaths < needed:
        error = TooFewRowsError if cohort.deaths else NoEventsError
        raise error(
            f"The development sample is too small: it has {counted(cohort.deaths)} deaths among "
            f"{counted(cohort.admissions)} admissions, and a fit needs {needed} deaths. "
            "Use a longer period or a wider population."
        )


def _develop(
    findings: StudyFindings,
    cohort: Cohort,
    procedure: Procedure,
    design: StudyDesign,
    say: Say,
    basis: Candidates | Release,
) -> Release:
    """`basis` is a fit's candidates, or the release that is being recalibrated."""
    parent = basis if isinstance(basis, Release) else None
    dropped, departures = (
        (basis.dropped, basis.departures) if isinstance(basis, Candidates) else ([], [])
    )
    say(f"fitting to {counted(cohort.admissions)} admissions with {counted(cohort.deaths)} deaths")
    model = procedure.for_release(np.arange(len(cohort)))
    findings.method, findings.standard_errors = procedure.method, dict(model.standard_errors)
    findings.apparent = headline_measures(cohort.died, model.risk)
    findings.resampled = resample(cohort, procedure.for_resample, model, design, say)
    start, end = cohort.period
    findings.training = Training(start, end, design.hospital, findings.hold_out)

    is_synthetic = cohort.history.is_synthetic or (parent is not None and parent.is_synthetic)
    data = "synthetic data" if is_synthetic else "a site's own history"
    # A model that has seen few patients without COVID-19 knows nothing of them.
    only_covid = cohort.column("has_covid").mean() > _COVID_SHARE
    paper = cohort.specification.paper
    fitted = "Fitted to"
    if paper and model.parameters.has_coefficients:
        fitted = f"The design of {paper.reference}, refitted to"
    made = "Recalibrated on" if parent else fitted
    findings.cautions = [*departures, *filter(None, [model.departure])]
    findings.cautions += ["It was made with fewer resamples than usual, for speed."] * design.quick
    document = {
        "format_version": FORMAT_VERSION,
        "model": cohort.model,
        "origin": "demo" if is_synthetic else "recalibrated" if parent else "fitted",
        "population": "covid" if only_covid else "all_adults",
        "source": f"{made} {data}: {procedure.method}.",
        "parent_release_id": parent.release_id if parent else None,
        "training_window": {"start": start, "end": end},
        "terms": model.terms,
        "parameters": model.parameters,
        "needs": basis.needs,
        "dropped_predictors": [*dropped, *model.dropped],
        "notes": [*findings.cautions, *model.notes],
    }
    release = Release.model_validate(document)
    findings.development = describe(cohort, values_by_variable(cohort, release))
    return release


def _test(
    findings: StudyFindings,
    cohort: Cohort,
    release: Release,
    development: Check | None,
    say: Say,
    benchmark: Benchmark | None = None,
) -> StudyFindings:
    say("testing on held-out patients")
    due, column, seed = cohort, result_column(release), findings.options.seed
    cohort, scores = due.scored_by(release, column)
    forest = benchmark.forest_risk(cohort) if benchmark else None
    assessment = replace(
        assess(cohort, release, scores[column].dropna().to_numpy(), seed, forest),
        coverage=coverage_of(due, release, scores),
        as_of=assess_as_of_scores(due, release, seed),
    )
    return replace(
        findings,
        release=release,
        test=describe(cohort, values_by_variable(cohort, release)),
        assessment=assessment,
        checks=gate.judge(release, assessment, development),
    )


def _with_evidence(findings: StudyFindings) -> StudyFindings:
    """Put the main figures in the release, for its readers. No gate ever relies on them."""
    assert findings.release and findings.development and findings.test and findings.resampled
    evidence: dict[str, Any] = {
        "synthetic": findings.release.origin == "demo",
        "options": findings.options.model_dump(mode="json", exclude_defaults=True),
        "resampling": findings.resampled.method,
    }
    for name, sample in {"apparent": findings.development, "held_out": findings.test}.items():
        counts = {"admissions": sample.flow.admissions, "deaths": sample.deaths}
        evidence[name] = {key: unless_small(count) for key, count in counts.items()}
    for figure in findings.figures():
        if figure["subgroup"] is None and figure["comparator"] is None:
            figures = evidence.setdefault(figure["sample"], {})
            figures[figure["measure"]] = round(figure["value"], 4)
    document = dict(findings.release) | {"evidence": evidence}
    return replace(findings, release=Release.model_validate(document))
