"""A run's monitoring, written to the ledger, where no reader sees it until the run publishes."""

from datetime import date, datetime, timedelta

from orchestration.core.site import Site
from orchestration.core.times import to_local
from orchestration.ledger.releases import named
from orchestration.ledger.rows import append_rows, stored_part
from orchestration.steps.monitoring.live_scores import (
    IS_MONITORED,
    first_run_near,
    local,
    read_inputs,
    read_scores,
)
from orchestration.steps.monitoring.verdicts import VERDICT_TABLES, record_verdicts
from orchestration.warehouse import Warehouse
from scoring.monitoring.outcomes import SHORTEST_WAIT, with_outcomes
from scoring.monitoring.performance import performance
from scoring.release import Release

TABLES = (
    "monitored_periods",
    "performance_rows",
    "shadow_performance_rows",
    "input_rows",
    *VERDICT_TABLES,
)


def record_monitoring(site: Site, warehouse: Warehouse, run_id: int, as_of: datetime) -> None:
    today = to_local(as_of, site.settings.zone).date()
    last_run, last_as_of = _last_monitored(warehouse)
    with_new_scores = _months(site, warehouse, "scores.run_id > :run", run=last_run)
    # The present month is always there, to mark the run as monitored.
    months = with_new_scores | {today.replace(day=1)}
    if last_as_of:
        months |= _months_with_new_outcomes(site, warehouse, last_run, last_as_of)
    for month in sorted(months):
        _record_month(site, warehouse, run_id, as_of, month, month in with_new_scores)
    record_verdicts(site, warehouse, run_id, as_of)


def _last_monitored(warehouse: Warehouse) -> tuple[int, datetime | None]:
    """The last published run that was monitored, unless the marts have since been rebuilt."""
    rows = warehouse.execute(
        "select run_id, as_of from {ledger}.run_ends where status = 'published'"
        " and run_id in (select run_id from {ledger}.monitored_periods)"
        " and run_id >= (select max(run_id) from {ledger}.run_starts where rebuilds_everyone)"
        " order by run_id desc limit 1"
    )
    return (rows[0]["run_id"], rows[0]["as_of"]) if rows else (0, None)


def _months_with_new_outcomes(
    site: Site, warehouse: Warehouse, run_id: int, as_of: datetime
) -> set[date]:
    """Return the months with outcomes that may have become known, or changed, since that run."""
    since = as_of - SHORTEST_WAIT.to_pytimedelta()
    return _months(
        site,
        warehouse,
        "scores.run_id >= :run and scores.prediction_time >= :since",
        run=first_run_near(warehouse, since),
        since=since,
    ) | _months(
        site,
        warehouse,
        "scores.admission_id in ("
        " select admission_id from {ledger}.admission_outcomes where run_id > :run union"
        " select admission_id from {ledger}.faulty_scores where run_id > :run union"
        " select admission_id from {ledger}.admission_details where run_id > :run)",
        run=run_id,
    )


def _months(site: Site, warehouse: Warehouse, condition: str, **parameters: object) -> set[date]:
    rows = warehouse.execute(
        f"select distinct date_trunc('month', {local('scores.prediction_time')}) as month_start"
        f" from {{ledger}}.score_revisions as scores where {IS_MONITORED} and {condition}",
        zone=site.settings.timezone,
        **parameters,
    )
    return {row["month_start"].date() for row in rows}


def _record_month(
    site: Site,
    warehouse: Warehouse,
    run_id: int,
    as_of: datetime,
    start: date,
    has_new_scores: bool,
) -> None:
    end = (start + timedelta(days=31)).replace(day=1)
    warehouse.insert("{ledger}.monitored_periods", run_id=run_id, period_start=start)
    in_use = [(release, False) for release in _releases_near(warehouse, start)]
    for release, of_shadow in in_use + [(each, True) for each in _shadowed(warehouse)]:
        scores = read_scores(site, warehouse, release, start, end, as_of, of_shadow)
        if not len(scores):
            continue
        key = {"model": release.model, "release_id": release.release_id, "period_start": start}
        figures = performance(with_outcomes(scores, release, as_of))
        table = "shadow_performance_rows" if of_shadow else "performance_rows"
        append_rows(warehouse, table, stored_part(warehouse, table, figures).assign(**key), run_id)
        if has_new_scores and not of_shadow:
            inputs = read_inputs(site, warehouse, release, start, end)
            append_rows(warehouse, "input_rows", inputs.assign(**key), run_id)


def _shadowed(warehouse: Warehouse) -> list[Release]:
    """Return every release that has been in shadow, since its outcomes come in after it stops."""
    rows = warehouse.execute("select distinct release_id from {ledger}.shadows order by release_id")
    return [named(warehouse, row["release_id"]) for row in rows]


def _releases_near(warehouse: Warehouse, month: date) -> list[Release]:
    """Return the releases that have been in use since just before the month began."""
    rows = warehouse.execute(
        "select distinct release_id from {ledger}.promotions as promotions"
        " where release_id is not null and not exists ("
        " select 1 from {ledger}.promotions as later where later.model = promotions.model"
        " and later.promotion_id > promotions.promotion_id"
        " and (later.covers_after is null or later.covers_after < :since))"
        " order by release_id",
        since=month - timedelta(days=3),
    )
    return [named(warehouse, row["release_id"]) for row in rows]
