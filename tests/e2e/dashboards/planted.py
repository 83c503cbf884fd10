"""Forecast and monitoring figures for the story, which has too little history to give any."""

from datetime import date

from orchestration.steps.access import writing
from tests.sql.board.story import DYNAMIC, SCRIPT


def with_interval(name, value, low, high):
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def rewriting(site):
    """Readers of a DuckDB site get only new runs' rows, unless their file is built afresh."""
    (site.site.published_folder / "data" / "contents.json").unlink(missing_ok=True)
    return writing(site.site)


def plant_figures(site):
    model = {"model": "dynamic_48h", "release_id": DYNAMIC.release_id}
    months = [{"period_start": date(2025, month, 1)} for month in (9, 10)]
    days = {"first_day": date(2025, 9, 1), "last_day": date(2025, 10, 20)}
    forecast = {"release_id": "beds", "horizon_hours": 24}
    flows = {"expected_discharges": 4.2, "expected_deaths": 0.3, "expected_arrivals": 6.1}
    tables = {
        "forecast_releases": [
            {"release_id": "beds", "document": "{}"}
            | {"training_start": days["first_day"], "training_end": days["last_day"]}
        ],
        "forecast_rows": [
            forecast
            | flows
            | {"is_whole_hospital": True, "status": "forecast", "beds": 32, "occupied_now": 18}
            | {
                "expected_net_transfers": 0,
                "expected_occupied": 19.6,
                "chance_over_capacity": 0.124,
            }
            | {"occupied_low": 16, "occupied_high": 23},
            forecast
            | {"is_whole_hospital": False, "ward": SCRIPT}
            | {"status": "too_little_history", "reason": "too few days"},
        ],
        "backtest_rows": [
            forecast
            | days
            | {"is_whole_hospital": True, "days_tested": 50, "interval_coverage": 0.82}
            | {"mean_absolute_error": 3, "mean_error": 0.1}
            | {"error_same_as_today": 4, "error_same_as_last_week": 5}
        ],
        "monitored_periods": months,
        "performance_rows": [
            model
            | month
            | {"subgroup_kind": "Everyone", "subgroup": "everyone", "share_scored": 0.95}
            | {"live_scores": 1000, "scores_waiting": 50, "scores_judged": 900}
            | {"admissions_judged": 200, "observed_deaths": deaths, "expected_deaths": 20}
            | with_interval("observed_over_expected", deaths / 20, 0.7, 2.9)
            | with_interval("auroc", 0.85, 0.8, 0.9)
            for month, deaths in zip(months, (21, 44), strict=True)
        ],
        "input_rows": [
            model
            | month
            | {"term": "urea_latest", "admissions_recorded": 200, "share_recorded": 1}
            | {"mean_value": mean, "standard_deviation": 2}
            for month, mean in zip(months, (6, 8), strict=True)
        ],
        "calibration_rows": [
            model
            | {"state": "miscalibrated", "message": "The risks are too low."}
            | {"observed_deaths": 65, "expected_deaths": 40}
        ],
    }
    run = site.value("select run_id from {reporting}.data_status")
    with rewriting(site) as warehouse:
        for name, rows in tables.items():
            warehouse.execute(f"delete from {{ledger}}.{name}")
            for row in rows:
                warehouse.insert(f"{{ledger}}.{name}", run_id=run, **row)
