select
    backtest.*,
    1 - backtest.mean_absolute_error
    / nullif(least(backtest.error_same_as_today, backtest.error_same_as_last_week), 0)
        as gain_over_naive,
    releases.is_shown,
    {{ place("backtest", "backtest_key") }}
from {ledger}.backtest_rows as backtest
inner join {reporting}.forecast_releases as releases on backtest.run_id = releases.run_id
