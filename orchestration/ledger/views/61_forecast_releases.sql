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
        {{ join_published("later", "ends") }}
        where later.release_id = releases.release_id and later.run_id > releases.run_id
    ) as is_shown
from {ledger}.forecast_releases as releases
{{ join_published("releases") }}
