select
    backtest.run_id, backtest.release_id, backtest.is_whole_hospital, backtest.ward, backtest.horizon_hours,
    backtest.first_day, backtest.last_day, backtest.days_tested, backtest.mean_absolute_error,
    backtest.error_same_as_today, backtest.error_same_as_last_week, backtest.mean_error, backtest.interval_coverage,
    1 - backtest.mean_absolute_error
    / nullif(least(backtest.error_same_as_today, backtest.error_same_as_last_week), 0)
        as gain_over_naive,
    releases.is_shown,
    {{ place("backtest", "backtest_key") }},
    backtest.method,
    backtest.error_of_model
from {ledger}.backtest_rows as backtest
inner join {reporting}.forecast_releases as releases on backtest.run_id = releases.run_id
