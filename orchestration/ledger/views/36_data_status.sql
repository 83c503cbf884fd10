with shown as (
    select
        runs.*,
        settings.timezone,
        settings.is_synthetic,
        settings.has_shifted_dates,
        settings.unlisted_admissions,
        -- The job has missed a run if its data is this old, or if yesterday's time or the next has passed.
        case when not settings.has_shifted_dates then least(
            runs.as_of + interval '36' hour,
            settings.next_run_at + interval '20' minute,
            timezone('UTC', timezone(settings.timezone, runs.finished_at_local + interval '1' day))
            + interval '20' minute
        ) end as late_at
    from {reporting}.runs as runs
    inner join {ledger}.run_settings as settings on runs.run_id = settings.run_id
    where runs.is_shown
),

facts as (
    select
        shown.run_id,
        shown.as_of,
        shown.as_of_local,
        shown.timezone,
        case when not shown.has_shifted_dates then shown.age_hours end as age_hours,
        shown.late_at,
        coalesce(timezone('UTC', current_timestamp) > shown.late_at, false) as is_late,
        shown.finished_at as published_at,
        shown.finished_at_local as published_at_local,
        shown.is_synthetic,
        shown.has_shifted_dates,
        latest.run_id as last_run_id,
        latest.status as last_run_status,
        latest.finished_at as last_run_finished_at,
        latest.finished_at_local as last_run_finished_at_local,
        latest.message as last_run_message,
        shown.unlisted_admissions
    from (select max(run_id) as run_id from {ledger}.run_ends) as newest
    left join {reporting}.runs as latest on newest.run_id = latest.run_id
    left join shown on true
)

select
    case
        when last_run_status is null then 'never_run'
        when last_run_status != 'published' then last_run_status
        when is_late then 'late'
        else 'current'
    end as state,
    nullif(concat_ws(
        ' ',
        case last_run_status
            when 'blocked' then 'The last run was blocked by a data check.'
            when 'failed' then 'The last run failed.'
        end,
        case
            when run_id is null then 'Nothing has been published yet.'
            when last_run_status != 'published' then 'These figures are from an earlier run.'
        end,
        case when is_late then 'The data is out of date.' end,
        case
            when 'withdrawn_load' in (select takedowns.kind from {reporting}.takedowns as takedowns)
                then 'Some input has been withdrawn since, so some scores are taken down and the list of patients may be wrong.'
            when run_id in (select takedowns.run_id from {reporting}.takedowns as takedowns)
                then 'Some scores have been taken down.'
        end
    ), '') as warning,
    facts.*
from facts
