select
    runs.as_of,
    forecast.*,
    forecast.beds - forecast.expected_occupied as expected_free_beds,
    runs.is_shown,
    runs.as_of_local,
    runs.as_of_date,
    timezone(runs.timezone, timezone('UTC', runs.as_of + forecast.horizon_hours * interval '1' hour))
        as forecast_for_local,
    runs.is_synthetic,
    case
        when forecast.is_whole_hospital then 'Whole hospital'
        else coalesce(forecast.ward, '(no ward)')
    end as ward_name,
    case when not forecast.is_whole_hospital then md5(coalesce(forecast.ward, '')) end as ward_key,
    concat(
        forecast.run_id, '-', forecast.horizon_hours, '-',
        case when forecast.is_whole_hospital then 'all' else md5(coalesce(forecast.ward, '')) end
    ) as forecast_key
from {ledger}.forecast_rows as forecast
inner join {reporting}.publications as runs on forecast.run_id = runs.run_id
