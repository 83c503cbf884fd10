"""Loads that reopen ended stays or undo deaths, as an old extract sent again does."""

from collections.abc import Iterator

from orchestration.steps.quality.profile import Measurement, RunProfile, check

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


@check("admissions", "plausibility", "block", "stays or deaths beyond those allowed")
def outcomes_not_reversed(run: RunProfile) -> Iterator[Measurement]:
    """The new loads reopen few ended stays, and undo few deaths."""
    if not (run.published and run.totals["as_of"]):
        return
    # Only loads that are neither published nor accepted count.
    accepted = run.warehouse.execute(
        "select finding from {ledger}.acceptances where check_name = :name",
        name=outcomes_not_reversed.name,
    )
    loads = [int(row["finding"].removeprefix(_FINDING_PREFIX)) for row in accepted]
    (row,) = run.warehouse.execute(
        _REVERSED,
        # A run's load has the run's number.
        checked_load=max([run.published.run_id, *loads]),
        published=run.published.run_id,
        as_of=run.totals["as_of"],
    )
    limits, finding = run.site.settings.checks, f"{_FINDING_PREFIX}{row['load_id']}"
    reopened, undone = row["reopened_stays"], row["undone_deaths"]
    yield Measurement(
        max(reopened - limits.most_reopened_stays, undone - limits.most_undone_deaths, 0),
        f"Load {row['load_id']} would reopen {reopened:,} ended stays and undo {undone:,} deaths. "
        f"If an old extract came again, take it back with `wardcast loads withdraw {row['load_id']}"
        f" --reason …`. If the change is real: wardcast quality accept {finding} --reason …",
        finding=finding,
    )
