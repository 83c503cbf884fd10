"""The few numbers about a run that its checks judge."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from orchestration.core.site import Site
from orchestration.core.times import hours_between
from orchestration.ingest.tables import tables_of
from orchestration.ledger.raw_tables import (
    LIVE_FILES,
)
from orchestration.ledger.runs import Publication
from orchestration.steps.quality.accounts import account_changes, unaccounted_rows
from orchestration.steps.quality.reversals import Reversals, find_reversals
from orchestration.warehouse import Warehouse
from orchestration.warehouse.base import Row
from scoring.feeds.absence import Span, absent_feeds, span_of
from scoring.feeds.findings import Finding
from scoring.feeds.names import VITAL_SIGNS

# What the models that every site starts with cannot do without.
_BEDSIDE_FEEDS = (*VITAL_SIGNS, "oxygen", "consciousness")


@dataclass(frozen=True)
class Profile:
    as_of: datetime | None
    census: int
    admissions: int
    second_open_stays: int
    quiet_stays: int
    feeds: dict[str, Span | None]
    missing_tables: list[str]
    empty_tables: list[str]
    vital_signs_silent_hours: float
    admissions_silent_hours: float
    usual_daily_movements: float
    missing_feeds: list[str]
    rejections: list[Row]
    """The number of rows set aside by table and reason, commonest first."""
    rejected_share: float
    """In the table where it is highest."""
    current_features: pd.DataFrame
    vital_signs_at: datetime | None
    movement_at: datetime | None
    published_as_of: datetime | None
    unaccounted_rows: dict[str, int]
    account_changes: pd.DataFrame
    stray_at: datetime | None
    """The last event that the as-of time did not follow."""
    reversals: Reversals
    findings: list[Finding]
    """Those that the operator should hear of."""


def profile_run(
    site: Site,
    warehouse: Warehouse,
    run_id: int,
    published: Publication | None,
    absent_tables: tuple[str, ...],
    clock: datetime | None,
    findings: list[Finding],
) -> Profile:
    """Freshness is measured to `clock`, or else to the as-of time, and only with inpatients."""
    run = warehouse.execute("select * from {marts}.run_profile")[0]
    feeds = {
        row["feed"]: Span(row["first_at"], row["last_at"]) if row["first_at"] else None
        for row in warehouse.execute("select * from {marts}.feed_profile")
    }
    occupied_since = run["longest_inpatient_since"]

    def silent_hours(last_at: datetime | None) -> float:
        if not (occupied_since and last_at):
            return 0
        return hours_between(max(last_at, occupied_since), clock or run["as_of"])

    # A site that has never sent vital signs is judged on whatever it does send.
    vital_signs = span_of(feeds, VITAL_SIGNS) or span_of(feeds, tuple(feeds))
    vital_signs_at = vital_signs.last_at if vital_signs else None
    absent = absent_feeds(feeds)
    return Profile(
        as_of=run["as_of"],
        census=run["census"],
        admissions=run["admissions"],
        second_open_stays=run["second_open_stays"],
        quiet_stays=run["quiet_stays"],
        feeds=feeds,
        missing_tables=list(absent_tables) if occupied_since else [],
        empty_tables=_empty_tables(site, warehouse) if occupied_since else [],
        vital_signs_silent_hours=silent_hours(vital_signs_at),
        admissions_silent_hours=silent_hours(run["last_movement_at"]),
        usual_daily_movements=run["usual_daily_movements"],
        missing_feeds=[
            feed for feed in _BEDSIDE_FEEDS if feed in absent and not absent[feed].until
        ],
        rejections=warehouse.execute(
            "select table_name, reason, row_count from {ledger}.row_accounts"
            " where run_id = :run and disposition = 'rejected' order by row_count desc, reason",
            run=run_id,
        ),
        rejected_share=warehouse.value(
            "select sum(case when disposition = 'rejected' then row_count else 0 end)"
            " / cast(sum(row_count) as double precision) as share from {ledger}.row_accounts"
            " where run_id = :run and disposition in ('used', 'rejected')"
            " group by table_name order by share desc",
            run=run_id,
        )
        or 0,
        current_features=warehouse.read(
            "select features.prediction_time, features.heart_rate_mean, features.sf_ratio_min,"
            " features.respiratory_rate_min, features.news2 from {marts}.inpatients as inpatients"
            " left join {marts}.landmark_features as features"
            " on inpatients.admission_id = features.admission_id and features.kind = 'current'"
            " where inpatients.set_aside_reason is null"
        ).to_pandas(),
        vital_signs_at=vital_signs_at,
        movement_at=run["last_movement_at"],
        published_as_of=published.as_of if published else None,
        unaccounted_rows=unaccounted_rows(warehouse, run_id),
        account_changes=account_changes(warehouse, run_id, published.run_id if published else 0),
        stray_at=warehouse.value("select stray_at from {staging}.int_as_of"),
        reversals=find_reversals(warehouse, published, run["as_of"]),
        findings=findings,
    )


def _empty_tables(site: Site, warehouse: Warehouse) -> list[str]:
    """The tables that must exist whose last delivery had no rows, where that cannot be right."""
    empty = []
    for table in tables_of(site):
        if not table.must_exist:
            continue
        delivery = warehouse.execute(
            f"""
            with files as (
                select *, max(rows_read) over (partition by path) as rows_once_held
                from ({LIVE_FILES}) as live where table_name = :name
            )
            select sum(rows_read) as rows_read, max(rows_once_held) as rows_once_held
            from files where load_id = (select max(load_id) from files)
            """,
            name=table.name,
        )[0]
        # A new file of admissions may be empty on a quiet day; an emptied one is a fault.
        if not delivery["rows_read"] and (table.holds_observations or delivery["rows_once_held"]):
            empty.append(table.name)
    return empty
