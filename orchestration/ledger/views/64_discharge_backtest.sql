select
    backtest.*,
    backtest.lowest_chance = 0 and backtest.highest_chance = 1 as is_everyone,
    backtest.observed_discharges / nullif(backtest.expected_discharges, 0) as observed_over_expected,
    releases.release_id,
    releases.is_shown
from {ledger}.discharge_backtest_rows as backtest
inner join {reporting}.forecast_releases as releases on backtest.run_id = releases.run_id
