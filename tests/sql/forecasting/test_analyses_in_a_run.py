"""The forecast and monitoring as steps of a run, on both engines."""

from datetime import UTC, datetime, timedelta
from unittest import mock

import pandas as pd
import pytest

from orchestration.steps.forecasting import forecast
from orchestration.steps.forecasting.marts import read_census
from orchestration.steps.monitoring import monitor
from orchestration.steps.publish import record_failure
from orchestration.steps.scores import board
from orchestration.synthetic import Hospital, write_codes, write_extract
from orchestration.warehouse import connect
from scoring.forecast.release import ForecastRelease
from tests.e2e.job.wards import admission, day, observation
from tests.unit.scoring.forecast.hospitals import plans_shown
from tests.unit.scoring.invented_releases import all_releases

END = datetime(2026, 3, 4, 7, tzinfo=UTC)
HOSPITAL = Hospital(250, seed=3, end=END, days=50)
FIRST, FAULTY, LAST = 1, 2, 3
TIMES = {FIRST: END - timedelta(days=5), FAULTY: END - timedelta(days=2), LAST: END}


def failing_after(module, name):
    """Does all its writing, and then meets an error in the warehouse that quotes a value."""
    real = getattr(module, name)

    def record(warehouse, *arguments):
        real(warehouse, *arguments)
        warehouse.execute("select cast('Jane Doe' as integer)")

    return mock.patch.object(module, name, record)


def three_runs(sites):
    site = sites.new(timezone="Europe/London")
    write_codes(site.site.codes_file)
    site.promote(*all_releases())
    write_extract(HOSPITAL, site.input, until=TIMES[FIRST])
    twice = {"admission_id": "twice", "patient_id": "twice", "admitted_at": "2026-02-20 10:00"}
    site.write("admissions_odd.csv", [twice, twice | {"admitted_at": "2026-02-21 10:00"}])
    site.run_steps(TIMES[FIRST])

    write_extract(HOSPITAL, site.input, since=TIMES[FIRST], until=TIMES[FAULTY])
    with failing_after(forecast, "record_forecast"), failing_after(monitor, "record_monitoring"):
        site.run_steps(TIMES[FAULTY])
    site.after_fault = site.cli("status").out, site.frame("select * from calibration_status")

    write_extract(HOSPITAL, site.input, since=TIMES[FAULTY], until=END)
    run_id = site.run_steps(END, last="analyse")
    record_failure(site.site, run_id, None)
    site.after_stop = site.rows(
        "select run_id from bed_forecast union select run_id from model_performance"
    )
    site.unpublished_rows = rows_of_the_last_run(site)
    site.run_steps(first="board")
    return site


@pytest.fixture(scope="module")
def site(sites):
    return sites.shared(three_runs)


def rows_of_the_last_run(site):
    with connect(site.site) as warehouse:
        return {
            table: warehouse.value(f"select count(*) from {{ledger}}.{table} where run_id = {LAST}")
            for table in (*board.TABLES, "ward_rows", *forecast.TABLES, *monitor.TABLES)
        }


def test_the_census_holds_exactly_each_boards_patients(site):
    for run_id, time in TIMES.items():
        on_board, census = (
            {(row["admission_id"], row["ward"]) for row in rows if row["admission_id"] != "twice"}
            for rows in (
                site.rows("select * from ward_board_history where run_id = :run", run=run_id),
                site.rows(
                    "select * from marts.census"
                    " where from_at <= :time and (until_at is null or until_at > :time)",
                    time=time.replace(tzinfo=None),
                ),
            )
        )
        assert census == on_board != set()
    assert site.value("select count(*) from marts.census where admission_id = 'twice'") == 1


def test_the_forecast_starts_from_the_board_and_adds_up(site):
    rows = site.frame("select * from bed_forecast where is_shown")
    wards = site.frame("select * from ward_summary where is_shown")
    assert len(rows) == rows["forecast_key"].nunique() == 2 * (len(wards) + 1)
    assert set(rows["ward_key"].dropna()) == set(wards["ward_key"])
    whole = rows[rows["is_whole_hospital"]]
    assert set(whole["status"]) == {"forecast"}
    assert set(whole["occupied_now"]) == {site.value("select count(*) from ward_board")}
    assert set(whole["beds"]) == {wards["beds"].sum()}
    made = rows[rows["status"] == "forecast"]
    change = made.eval(
        "expected_arrivals + expected_net_transfers - expected_discharges - expected_deaths"
    )
    assert list(made["expected_occupied"]) == pytest.approx(list(made["occupied_now"] + change))
    assert made["chance_over_capacity"].between(0, 1).all()
    assert (made["occupied_low"] <= made["occupied_high"]).all()
    no_ward = rows[rows["ward_name"] == "(no ward)"]
    assert set(no_ward["status"]) == {"too_little_history"}
    assert no_ward["expected_occupied"].isna().all()


def test_one_release_serves_the_week_and_comes_with_its_backtest(site):
    release = site.row("select * from forecast_releases")
    assert (release["run_id"], release["is_shown"]) == (FIRST, True)
    named = site.value("select distinct release_id from bed_forecast where status = 'forecast'")
    assert ForecastRelease.model_validate_json(release["document"]).release_id == named
    backtest = site.row(
        "select * from forecast_backtest where is_whole_hospital and horizon_hours = 48"
    )
    assert backtest["last_day"] == (TIMES[FIRST] - timedelta(days=2)).date()
    assert backtest["days_tested"] == (backtest["last_day"] - backtest["first_day"]).days + 1


def test_only_discharge_dates_that_a_run_saw_are_learnt_from(site):
    with connect(site.site) as warehouse:
        census, _ = read_census(site.site, warehouse, LAST, END.replace(tzinfo=None), days=40)
    shown = plans_shown(HOSPITAL, pd.DatetimeIndex(TIMES.values()).tz_convert(None))
    read, expected = (
        set(plans[shown.columns].itertuples(False)) for plans in (census.plans, shown)
    )
    assert read == expected != set()


def test_a_fault_is_shown_and_stops_no_scores(site):
    run = site.row("select * from runs where run_id = :run", run=FAULTY)
    assert run["status"] == "published"
    assert run["revisions_added"] > 0
    failed = site.row(
        "select distinct status, reason, expected_occupied from bed_forecast where run_id = :run",
        run=FAULTY,
    )
    assert (failed["status"], failed["expected_occupied"]) == ("failed", None)
    status, verdicts = site.after_fault
    assert list(verdicts["state"]) == ["failed"] * 5
    assert "The bed forecast failed" in status
    assert "Monitoring failed" in status
    assert "Jane" not in status + failed["reason"]


def test_a_stopped_run_shows_nothing_and_repeating_its_steps_adds_nothing(site):
    assert {row["run_id"] for row in site.after_stop} == {FIRST, FAULTY}
    assert rows_of_the_last_run(site) == site.unpublished_rows
    assert site.unpublished_rows["forecast_rows"] > 0


def test_performance_equals_a_plain_query_of_the_live_scores(site):
    expected = site.rows(
        """
        select
            cast(date_trunc('month', prediction_time_local) as date) as period_start,
            count(*) as live_scores,
            count(risk) filter (where prediction_time <= :ripe) as scores_judged,
            sum(risk) filter (where prediction_time <= :ripe) as expected_deaths
        from score_history where is_live and model = 'dynamic_48h' and kind = 'landmark'
        group by 1 order by 1
        """,
        ripe=END.replace(tzinfo=None) - timedelta(hours=48),
    )
    shown = site.rows(
        f"select {', '.join(expected[0])} from model_performance"
        " where model = 'dynamic_48h' and is_everyone order by 1"
    )
    assert len(shown) == 2
    for row, wanted in zip(shown, expected, strict=True):
        assert row.pop("period_start") == wanted.pop("period_start")
        assert row == pytest.approx(wanted)
    assert (
        site.value("select sum(scores_judged) from model_performance where model = 'carm_n'") == 0
    )
    assert site.value("select distinct state from calibration_status") == "too_little_data"


def test_each_admission_counts_once_in_an_inputs_mean(site):
    values = site.frame(
        "select admission_id, value from score_inputs where term = 'heart_rate_mean'"
        " and revision_id in (select revision_id from score_history where is_live"
        " and model = 'dynamic_48h' and kind = 'landmark' and prediction_date >= '2026-03-01')"
    )
    means = values.groupby("admission_id")["value"].mean()
    row = site.row(
        "select admissions_recorded, mean_value, standard_deviation from input_drift"
        " where term = 'heart_rate_mean' and period_start = '2026-03-01'"
    )
    assert list(row.values()) == pytest.approx([means.count(), means.mean(), means.std()])


def test_the_forecast_is_withheld_when_discharges_stop_arriving(duckdb_sites):
    site = duckdb_sites.new()
    stays = [
        admission(f"v{hour}", admitted_at=day(40, -hour))
        | ({"discharged_at": day(40, 30 - hour), "outcome": "alive"} if hour > 100 else {})
        for hour in range(40 * 24)
    ]
    site.deliver(admissions=stays, observations=[observation("v0", "sodium", 140, day(40))])
    site.run_steps(day(40))
    row = site.row("select distinct status, reason, expected_occupied from bed_forecast")
    assert (row["status"], row["expected_occupied"]) == ("withheld", None)
    assert "discharges feed looks faulty" in row["reason"]


def test_a_new_and_empty_hospital_is_told_that_it_has_too_little_history(duckdb_sites):
    site = duckdb_sites.new()
    site.deliver(
        admissions=[admission("a", admitted_at=day(0), discharged_at=day(1), outcome="alive")],
        observations=[observation("a", "heart_rate", 80, day(0))],
    )
    site.run_steps("latest")
    rows = site.rows("select ward_name, occupied_now, beds, status from bed_forecast")
    assert [tuple(row.values()) for row in rows] == 2 * [
        ("Whole hospital", 0, None, "too_little_history")
    ]
    assert "No bed forecast. A forecast needs 28 days" in site.cli("status").out
    assert site.value("select distinct state from calibration_status") == "no_risks"
