"""What a run records beside its board: its settings, the wards' totals and admission details."""

import pandas as pd

from orchestration.core.schedule import next_run_at
from orchestration.core.site import Site
from orchestration.core.times import now
from orchestration.ledger.rows import append_rows, discard_unpublished
from orchestration.ledger.runs import last_publication
from orchestration.warehouse import Warehouse
from scoring.board.ward_totals import ward_totals

_DETAILS = "admission_id, patient_id, display_id, hospital, admitted_at, age, sex"


def record_dimensions(site: Site, warehouse: Warehouse, run_id: int, board: pd.DataFrame) -> None:
    published = last_publication(warehouse)
    discard_unpublished(warehouse, ("run_settings", "ward_rows", "admission_details"))
    settings = site.settings
    warehouse.insert(
        "{ledger}.run_settings",
        run_id=run_id,
        timezone=settings.timezone,
        population=settings.population,
        is_synthetic=settings.demo,
        has_shifted_dates=settings.input.shifted_dates,
        unlisted_admissions=warehouse.value("select unlisted_admissions from {marts}.run_profile"),
        next_run_at=next_run_at(settings, now()),
        **settings.board.model_dump(),
    )
    wards = warehouse.read("select ward, hospital, beds from {marts}.ward_beds").to_pandas()
    append_rows(warehouse, "ward_rows", ward_totals(board, wards), run_id)
    _record_admissions(warehouse, run_id)
    if not published:
        warehouse.analyze("{ledger}.admission_details")


def _record_admissions(warehouse: Warehouse, run_id: int) -> None:
    """Add a version of each admission that this run built, if it differs from the one shown."""
    warehouse.execute(
        f"""
        insert into {{ledger}}.admission_details (run_id, {_DETAILS})
        with known as (
            select
                admission_id, patient_id, display_id, hospital, admitted_at,
                cast(age as double precision) as age,
                case male when 1 then 'male' when 0 then 'female' end as sex
            from {{staging}}.int_admissions
            union all
            select admission_id, patient_id, display_id, null, null, null, null
            from {{marts}}.inpatients where set_aside_reason is not null
        ),
        shown as (
            select *, row_number() over (partition by admission_id order by run_id desc) as recency
            from {{ledger}}.admission_details
            where admission_id in (select admission_id from known)
        )
        select :run, * from (
            select * from known except select {_DETAILS} from shown where recency = 1
        ) as changed
        """,
        run=run_id,
    )
