select
    releases.*,
    runs.as_of,
    exists (
        select 1 from {ledger}.forecast_rows as forecast
        where
            forecast.release_id = releases.release_id
            and forecast.run_id = {{ shown_run() }}
    )
    -- A refit to the same data makes the same release again.
    and not exists (
        select 1 from {ledger}.forecast_releases as later
        inner join {ledger}.run_ends as ends on later.run_id = ends.run_id
        where
            later.release_id = releases.release_id
            and later.run_id > releases.run_id
            and ends.status = 'published'
    ) as is_shown
from {ledger}.forecast_releases as releases
inner join {ledger}.run_ends as runs on releases.run_id = runs.run_id
where runs.status = 'published'
