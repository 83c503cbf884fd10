"""A site's fits, recalibrations and validations, for the command line and Dagster alike.

The site is locked only to read the marts and to record the result, so runs go on meanwhile.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from orchestration.admin.fitting.marts import read_as_of_scores, read_history, settled_marts
from orchestration.core.errors import ConfigurationError, TransientError, WardcastError
from orchestration.core.failures import explained
from orchestration.core.site import Site
from orchestration.core.text import spreadsheet_cell
from orchestration.core.times import now, shown
from orchestration.ledger import assessments, releases
from orchestration.steps.access import writing
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.board.priority import RISK
from scoring.documents import quoted
from scoring.fitting import study
from scoring.fitting.candidates import check_left_out, placeholder
from scoring.fitting.eligibility import eligible, unseen
from scoring.fitting.findings import StudyFindings
from scoring.fitting.history import HoldOut, SiteHistory, Training
from scoring.fitting.limits import DEVELOPMENT_SIZE, Check
from scoring.fitting.options import FitOptions, OptionError, RecalibrationOptions, Scope
from scoring.fitting.procedure import Say
from scoring.fitting.workload import Replay, usual_census
from scoring.registry import RISK_MODELS
from scoring.release import Release
from scoring.report.page import render

REPORTS_FOLDER = "reports"
_SECONDS_BETWEEN_COUNTS = 3
# A result can take many minutes to compute, so it waits for a run to end and is not lost.
_WAIT_TO_RECORD_SECONDS, _RETRY_SECONDS = 4 * 3600, 2


@dataclass(frozen=True)
class Recorded:
    findings: StudyFindings
    report: Path


def fit(site: Site, model: str, options: FitOptions, say: Say) -> Iterator[Recorded]:
    """Fit one model, or "all", from one reading of the marts. Each is recorded as it ends."""
    models = list(RISK_MODELS) if model == "all" else [_known(model)]
    with _explained("fit"):
        options.check_apply_to(models)
        check_left_out(models, options.without)
        with settled_marts(site) as warehouse:
            wanted = [placeholder(name, options) for name in models]
            history = _history(site, warehouse, wanted, options, say)
        for name in models:
            yield _record(site, study.fit(history, name, options, _throttled(say, name)), say)


def recalibrate(site: Site, model: str, options: RecalibrationOptions, say: Say) -> Recorded:
    with _explained("recalibration"):
        with settled_marts(site) as warehouse:
            parent = _parent(site, warehouse, _known(model), options.release)
            trainings = _trainings(assessments.developments(warehouse, parent), parent)
            history = _history(site, warehouse, [parent], options, say)
        findings = study.recalibrate(history, parent, trainings, options, _throttled(say, model))
        return _record(site, findings, say)


def validate(
    site: Site, name: str, scope: Scope, say: Say, scores_file: Path | None = None
) -> Recorded:
    with _explained("validation"):
        with settled_marts(site) as warehouse:
            release = releases.named(warehouse, name)
            past = assessments.developments(warehouse, release)
            history = _history(site, warehouse, [release], scope, say)
            shown_scores = read_as_of_scores(warehouse, release, history.as_of)
        history, trainings = replace(history, as_of_scores=shown_scores), _trainings(past, release)
        size, progress = _size_check(past, release), _throttled(say, release.model)
        recorded = _record(
            site, study.validate(history, release, trainings, size, scope, progress), say
        )
    if scores_file:
        predictions = study.predictions(history, release, trainings, scope)
        predictions["admission_id"] = predictions["admission_id"].map(spreadsheet_cell)
        predictions.to_csv(scores_file, index=False, date_format="%Y-%m-%d %H:%M:%S")
    return recorded


def replay_board(site: Site, scope: Scope, say: Say) -> tuple[Replay, Release | None]:
    """Replay the board on the patients that the 48-hour release in use was not fitted to."""
    with _explained("replay"):
        with settled_marts(site) as warehouse:
            # The bands are for 48 hours, whatever the release's own horizon.
            wanted = placeholder(RISK.name, FitOptions(variant="age-frailty"))
            history = _history(site, warehouse, [wanted], scope, say)
        release = history.active.get(RISK.name)
        release = release if release and release.gives_risks else None
        past = history.active_trainings[RISK.name] if release else []
        everyone = eligible(history, RISK.name, scope, RISK.horizon_hours)
        if not len(cohort := unseen(everyone, past)):
            raise WardcastError(
                "No patient-day has an outcome yet, apart from any that the release was fitted to."
            )
        return Replay(cohort, release, usual_census(everyone)), release


def _history(
    site: Site, warehouse: Warehouse, wanted: Sequence[Release], scope: Scope, say: Say
) -> SiteHistory:
    history = read_history(site, warehouse, wanted, scope, _throttled(say))
    trainings = {
        model: _trainings(assessments.developments(warehouse, release), release)
        for model, release in history.active.items()
    }
    return replace(history, active_trainings=trainings)


def _known(model: str) -> str:
    if model not in RISK_MODELS:
        known = ", ".join(RISK_MODELS)
        raise ConfigurationError(f"There is no model {quoted(model)}. Use {known}.")
    return model


def _parent(site: Site, warehouse: Warehouse, model: str, name: str | None) -> Release:
    parent = (
        releases.named(warehouse, name) if name else releases.active_release(site, warehouse, model)
    )
    if parent is None:
        raise WardcastError(
            f"No release of {model} is in use. Name one with --release, or `wardcast fit {model}`."
        )
    if parent.model != model:
        raise ConfigurationError(f"{parent.release_id} is not a release of {model}.")
    return parent


def _trainings(past: Sequence[Row], release: Release) -> list[Training]:
    if not past and release.origin != "published":
        # An imported release may come from a copy of this site's own data.
        return [Training(release.training_window.start, release.training_window.end)]
    return [
        Training(
            row["development_start"],
            row["development_end"],
            row["only_hospital"],
            HoldOut(
                row["held_out_hospital"],
                row["held_out_since"],
                row["held_out_share"],
                json.loads(row["options"])["seed"],
            ),
        )
        for row in past
    ]


def _size_check(past: Sequence[Row], release: Release) -> Check | None:
    """Return the check of the release's development sample, which later validations repeat."""
    own = (row for row in past if row["release_id"] == release.release_id)
    checks = (Check(**check) for row in own for check in json.loads(row["checks"]))
    return next((check for check in checks if check.name == DEVELOPMENT_SIZE), None)


@contextmanager
def _explained(step: str) -> Iterator[None]:
    try:
        yield
    except OptionError as error:
        raise ConfigurationError(str(error)) from None
    except Exception as error:
        raise explained(error, step) from None


def _throttled(say: Say, model: str | None = None) -> Callable[[str], None]:
    """Report each new stage at once, and a stage's running count every few seconds."""
    stage, said_at = "", 0.0

    def throttled(text: str) -> None:
        nonlocal stage, said_at
        words = "".join(filter(str.isalpha, text))
        if words != stage or time.monotonic() - said_at >= _SECONDS_BETWEEN_COUNTS:
            stage, said_at = words, time.monotonic()
            say(f"{model}: {text}" if model else text)

    return throttled


def _record(site: Site, findings: StudyFindings, say: Say) -> Recorded:
    zone, waiting = site.settings.zone, _throttled(say)
    page = render(findings, as_of=shown(findings.as_of, zone), made_at=shown(now(), zone))
    subject = findings.release.release_id if findings.release else findings.model
    deadline = time.monotonic() + _WAIT_TO_RECORD_SECONDS
    while True:
        try:
            with writing(site, bears_on_scores=False) as warehouse:
                number = assessments.next_assessment_id(warehouse)
                name = f"{REPORTS_FOLDER}/{number:04}-{findings.kind}-{subject}.html"
                assessments.record_assessment(site, warehouse, number, findings, name)
                (site.folder / REPORTS_FOLDER).mkdir(exist_ok=True)
                (site.folder / name).write_text(page, encoding="utf-8")
            return Recorded(findings, site.folder / name)
        except TransientError as error:
            if time.monotonic() > deadline:
                raise
            waiting(f"Waiting to record the result. {error}")
            time.sleep(_RETRY_SECONDS)
