select
    runs.run_id,
    runs.as_of,
    runs.as_of_local,
    cast(runs.as_of_local as date) as as_of_date,
    runs.finished_at as published_at,
    runs.finished_at_local as published_at_local,
    runs.is_shown,
    runs.run_id = max(runs.run_id) over (partition by cast(runs.as_of_local as date))
        as is_last_of_day,
    settings.timezone,
    settings.population,
    settings.is_synthetic,
    settings.has_shifted_dates,
    settings.raised_risk,
    settings.high_risk,
    settings.stale_vitals_hours,
    settings.caution_news2
from {reporting}.runs as runs
inner join {ledger}.run_settings as settings on runs.run_id = settings.run_id
where runs.status = 'published'
