"""Loads that reopen ended stays or undo deaths, as an old extract sent again does."""

from dataclasses import dataclass
from datetime import datetime

from orchestration.core.settings.checks import CheckSettings
from orchestration.ledger.runs import Publication
from orchestration.warehouse import Warehouse

CHECK_NAME = "outcomes_not_reversed"
_FINDING_PREFIX = "reversals-load-"
_REVERSED = """
    with redelivered as (
        select admission_id, max(_load_id) as load_id, min(patient_id) as patient_id,
            bool_or(is_newest and ended_at is null and not is_cancelled) as is_open
        from (
            select *, _file_id = max(_file_id) over (partition by admission_id) as is_newest
            from {staging}.stg_admissions where _fault is null
        ) as versions
        group by admission_id having max(_load_id) > :checked_load
    ), shown as (
        select *, row_number() over (partition by admission_id order by run_id desc) as recency
        from {ledger}.admission_outcomes
        where run_id <= :published and admission_id in (select admission_id from redelivered)
    ), compared as (
        select redelivered.load_id, redelivered.patient_id,
            case when built.admission_id is null then redelivered.is_open
                else built.ended_at is null end as is_reopened,
            shown.outcome = 'died' and built.outcome is distinct from 'died' as is_death_undone
        from redelivered
        inner join shown on redelivered.admission_id = shown.admission_id
        left join {marts}.admission_features as built on shown.admission_id = built.admission_id
        where shown.recency = 1 and shown.ended_at <= :as_of
    )
    select count(*) filter (where is_reopened) as reopened_stays,
        count(distinct patient_id) filter (where is_death_undone) as undone_deaths,
        max(load_id) as load_id
    from compared where is_reopened or is_death_undone"""


@dataclass(frozen=True)
class Reversals:
    reopened_stays: int = 0
    undone_deaths: int = 0
    load_id: int | None = None
    """The last load that brought any of them."""

    @property
    def finding(self) -> str:
        return f"{_FINDING_PREFIX}{self.load_id}"

    def excess(self, limits: CheckSettings) -> int:
        return max(
            self.reopened_stays - limits.most_reopened_stays,
            self.undone_deaths - limits.most_undone_deaths,
            0,
        )

    def describe(self) -> str:
        return (
            f"Load {self.load_id} would reopen {self.reopened_stays:,} ended stays and undo "
            f"{self.undone_deaths:,} deaths. If an old extract came again, take it back with "
            f"`wardcast loads withdraw {self.load_id} --reason …`. If the change is real: "
            f"wardcast quality accept {self.finding} --reason …"
        )


def find_reversals(
    warehouse: Warehouse, published: Publication | None, as_of: datetime | None
) -> Reversals:
    """Those brought by loads that are neither published nor accepted."""
    if not (published and as_of):
        return Reversals()
    accepted = warehouse.execute(
        "select finding from {ledger}.acceptances where check_name = :name", name=CHECK_NAME
    )
    loads = [int(row["finding"].removeprefix(_FINDING_PREFIX)) for row in accepted]
    # A run's load has the run's number.
    checked_load = max([published.run_id, *loads])
    (row,) = warehouse.execute(
        _REVERSED, checked_load=checked_load, published=published.run_id, as_of=as_of
    )
    return Reversals(**row)
