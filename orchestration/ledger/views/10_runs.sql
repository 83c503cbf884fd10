select
    ends.run_id,
    ends.as_of,
    ends.status,
    ends.message,
    starts.started_at,
    ends.finished_at,
    starts.rebuilds_everyone,
    ends.files_loaded,
    ends.rows_read,
    ends.rows_stored,
    ends.census,
    ends.admissions_scored,
    ends.revisions_added,
    starts.dagster_run_id,
    ends.run_id = {{ shown_run() }} as is_shown,
    date_part('epoch', timezone('UTC', current_timestamp) - ends.as_of) / 3600 as age_hours,
    {{ local("ends.as_of") }} as as_of_local,
    {{ local("ends.finished_at") }} as finished_at_local
from {ledger}.run_ends as ends
inner join {ledger}.run_starts as starts on ends.run_id = starts.run_id
left join (
    select * from {ledger}.run_settings
    where run_id = {{ shown_run() }}
) as settings on true
