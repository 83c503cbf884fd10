"""The alarms on each release in use: what they compare with, and their record."""

from calendar import monthrange
from datetime import datetime, timedelta

import pandas as pd

from orchestration.core.site import Site
from orchestration.core.times import to_local
from orchestration.ledger.releases import active_release
from orchestration.ledger.rows import append_rows, stored_part
from orchestration.steps.monitoring.live_scores import read_scores
from orchestration.warehouse import Warehouse
from scoring.evaluation.intervals import Estimate
from scoring.monitoring.alarm import (
    LOOKS_BACK,
    AlarmStatus,
    Month,
    judge_calibration,
    judge_discrimination,
)
from scoring.monitoring.outcomes import with_outcomes
from scoring.registry import RISK_MODELS
from scoring.release import Release

VERDICT_TABLES = _CALIBRATION, _DISCRIMINATION = ("calibration_rows", "discrimination_rows")


def record_verdicts(site: Site, warehouse: Warehouse, run_id: int, as_of: datetime) -> None:
    today = to_local(as_of, site.settings.zone).date()
    for model in RISK_MODELS:
        calibration = AlarmStatus("no_risks", f"{model} has no release in use that gives risks.")
        discrimination = AlarmStatus("no_release", f"{model} has no release in use.")
        if release := active_release(site, warehouse, model):
            scores = read_scores(
                site, warehouse, release, today - LOOKS_BACK, today + timedelta(days=1), as_of
            )
            scores = with_outcomes(scores, release, as_of)
            if release.gives_risks:
                was_raised = _last_state(warehouse, _CALIBRATION, release) == "miscalibrated"
                calibration = judge_calibration(model, scores, was_raised)
            discrimination = judge_discrimination(
                model,
                scores,
                _auroc_at_promotion(warehouse, release),
                _monthly_aurocs(warehouse, release),
                _last_state(warehouse, _DISCRIMINATION, release) == "fallen",
            )
        _record(warehouse, _CALIBRATION, run_id, model, release, calibration)
        _record(warehouse, _DISCRIMINATION, run_id, model, release, discrimination)


def record_no_verdicts(warehouse: Warehouse, run_id: int, reason: str) -> None:
    for table in VERDICT_TABLES:
        for model in RISK_MODELS:
            _record(warehouse, table, run_id, model, None, AlarmStatus("failed", reason))


def _last_state(warehouse: Warehouse, table: str, release: Release) -> str | None:
    return warehouse.value(
        f"select state from {{ledger}}.{table} where release_id = :release"
        " order by run_id desc limit 1",
        release=release.release_id,
    )


def _auroc_at_promotion(warehouse: Warehouse, release: Release) -> Estimate | None:
    """Return the held-out AUROC at promotion. A later one might already reflect a fall."""
    rows = warehouse.execute(
        "select figures.value, figures.low, figures.high from {ledger}.promotions as promotions"
        " inner join {ledger}.assessment_figures as figures"
        " on promotions.assessment_id = figures.assessment_id"
        " where promotions.release_id = :release and figures.sample = 'held_out'"
        " and figures.measure = 'auroc' and figures.low is not null"
        " and figures.subgroup_kind is null and figures.comparator is null"
        " order by promotions.promotion_id desc limit 1",
        release=release.release_id,
    )
    return Estimate(**rows[0]) if rows else None


def _monthly_aurocs(warehouse: Warehouse, release: Release) -> list[Month]:
    rows = warehouse.execute(
        "select figures.* from {ledger}.performance_rows as figures inner join ("
        " select period_start, max(run_id) as run_id from {ledger}.monitored_periods"
        " group by period_start) as latest"
        " on figures.period_start = latest.period_start and figures.run_id = latest.run_id"
        " where figures.release_id = :release and figures.subgroup_kind = 'Everyone'"
        " and figures.auroc_low is not null order by figures.period_start",
        release=release.release_id,
    )
    return [
        Month(
            start.replace(day=monthrange(start.year, start.month)[1]),
            row["observed_deaths"],
            Estimate(row["auroc"], row["auroc_low"], row["auroc_high"]),
        )
        for row in rows
        if (start := row["period_start"])
    ]


def _record(
    warehouse: Warehouse,
    table: str,
    run_id: int,
    model: str,
    release: Release | None,
    verdict: AlarmStatus,
) -> None:
    row = {
        "model": model,
        "release_id": release.release_id if release else None,
        "state": verdict.state,
        "message": verdict.message,
        **verdict.figures,
    }
    append_rows(warehouse, table, stored_part(warehouse, table, pd.DataFrame([row])), run_id)
