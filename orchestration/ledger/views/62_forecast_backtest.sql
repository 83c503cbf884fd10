select
    backtest.*,
    1 - backtest.mean_absolute_error
    / nullif(least(backtest.error_same_as_today, backtest.error_same_as_last_week), 0)
        as gain_over_naive,
    releases.is_shown,
    case
        when backtest.is_whole_hospital then 'Whole hospital'
        else coalesce(backtest.ward, '(no ward)')
    end as ward_name,
    case when not backtest.is_whole_hospital then md5(coalesce(backtest.ward, '')) end as ward_key,
    concat(
        backtest.run_id, '-', backtest.horizon_hours, '-',
        case when backtest.is_whole_hospital then 'all' else md5(coalesce(backtest.ward, '')) end
    ) as backtest_key
from {ledger}.backtest_rows as backtest
inner join {reporting}.forecast_releases as releases on backtest.run_id = releases.run_id
