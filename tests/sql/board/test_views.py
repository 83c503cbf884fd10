"""The board, the wards' totals, the discharge review, the data's status and the star."""

import csv
import io
from datetime import date, datetime, timedelta
from unittest import mock

import duckdb
import psycopg
import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.core.site import parse_settings
from orchestration.core.times import now
from orchestration.steps.access import writing
from orchestration.steps.scores import dimensions
from orchestration.steps.scores.board import validated_releases
from orchestration.steps.scores.dimensions import record_dimensions
from orchestration.warehouse import connect
from tests.sql.board import story
from tests.sql.board.story import FORMULA, SCRIPT, risk


def board(site, run=3):
    rows = site.rows(
        "select * from ward_board_history where run_id = :run order by sort_order", run=run
    )
    return {row["admission_id"]: row for row in rows}


def test_the_sickest_lead_and_no_one_unknown_sorts_among_the_low(week):
    order = [(name, row["priority"], row["dynamic_48h_band"]) for name, row in board(week).items()]
    assert order[:10] == [
        ("A1001", "high", "high"),
        ("news2_high", "high", "low"),
        ("silent", "no_scores", "unscored"),
        ("risk_raised", "raised", "raised"),
        ("news2_raised", "raised", "low"),
        ("dying", "end_of_life", "end_of_life"),
        ("child", "not_covered", "unscored"),
        ("no_urea", "partly_scored", "unscored"),
        ("stale", "partly_scored", "low"),
        ("news2_three", "low", "low"),
    ]
    assert {(priority, band) for _, priority, band in order[10:]} == {("low", "low")}


def test_news2_orders_the_board_while_the_release_only_ranks(week):
    rows = list(board(week, run=1).values())
    assert [row["news2_points"] for row in rows if row["admission_id"] != "child"][:5] == [
        *(8, 5, 3, 2, 0)
    ]
    adults = [row for row in rows if row["admission_id"] != "child"]
    assert {row["dynamic_48h_band"] for row in adults} == {"rank_only"}
    assert "low" not in {row["priority"] for row in rows}


def test_a_row_has_the_change_drivers_and_age_of_vital_signs(week):
    rows = board(week)
    row = rows["A1001"]
    assert row["dynamic_48h_risk"] == pytest.approx(risk(25))
    assert row["dynamic_48h_risk_change"] == pytest.approx(risk(25) - risk(5))
    assert (row["dynamic_48h_trend"], row["dynamic_48h_drivers"]) == ("rising", "urea 25 mmol/L")
    ages = {name: (row["vitals_age_hours"], row["has_stale_vitals"]) for name, row in rows.items()}
    assert ages["A1001"] == (2.5, False)
    assert ages["stale"] == (26.5, True)
    assert ages["silent"] == (None, True)


def test_the_admission_risk_uses_bloods_when_they_exist(week):
    rows = board(week)
    for name, model in {"fit": "carm_nb", "A1001": "carm_n"}.items():
        assert rows[name]["admission_risk_model"] == model
        assert rows[name]["admission_risk"] == rows[name][f"{model}_risk"] > 0
    assert rows["child"]["admission_risk"] is None


def test_each_board_keeps_the_bands_of_its_own_run(week):
    assert 0.015 < risk(15) < 0.05
    bands = [board(week, run)["risk_raised"]["dynamic_48h_band"] for run in (2, 3)]
    assert bands == ["high", "raised"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"board": {"high_risk": 5}}, "board.high_risk: Input should be less than 1"),
        ({"board": {"raised_risk": 0.2}}, "raised_risk must be below high_risk"),
        ({"timezone": "CET"}, "name the zone by its city"),
    ],
)
def test_settings_that_would_mislead_are_refused(changes, message):
    document = {"timezone": "UTC", "population": "covid", "input": {"path": "."}}
    with pytest.raises(ConfigurationError, match=message):
        parse_settings(document | changes, "a test")


def test_the_summary_has_every_ward_and_every_patient(week):
    wards = {
        row["ward_name"]: row for row in week.rows("select * from ward_summary where is_shown")
    }
    assert {name: (row["occupied"], row["free_beds"]) for name, row in wards.items()} == {
        "Ash": (12, 8),
        "ASH": (1, 0),
        SCRIPT: (2, -1),
        FORMULA: (1, 3),
        "Empty": (0, 6),
        "Unlisted": (1, None),
        "(no ward)": (1, None),
    }
    expected = {
        **{"risk_high": 1, "risk_raised": 0, "risk_low": 9, "rank_only": 0, "unscored": 1},
        **{"end_of_life": 1, "high_priority": 1, "risk_rising": 1, "news2_5_or_more": 0},
        **{"without_news2": 2, "with_oxygen": 1, "in_intensive_care": 1, "with_stale_vitals": 1},
        **{"review_ranked": 3, "review_without_cautions": 1, "review_unranked": 2},
        **{"in_doubt": 1, "priority_unknown": 1, "trend_unknown": 1},
    }
    assert {name: wards["Ash"][name] for name in expected} == expected
    silent = wards["(no ward)"]
    assert [silent[name] for name in ("high_priority", "risk_rising", "news2_5_or_more")] == [
        None
    ] * 3
    assert wards["Empty"]["high_priority"] == 0
    assert (wards[SCRIPT]["news2_5_or_more"], wards[SCRIPT]["occupancy"]) == (1, 2)


def test_an_empty_hospital_still_has_its_wards(week_to_change):
    site = week_to_change
    empty = site.frame("select * from ward_board where false")
    with connect(site.site) as warehouse:
        story.start_run(warehouse, 4)
        record_dimensions(site.site, warehouse, 4, empty)
        rows = warehouse.execute("select * from {ledger}.ward_rows where run_id = 4")
        # The run has not published.
        assert warehouse.value("select max(run_id) from {reporting}.ward_summary") == 3
    assert {row["ward"]: (row["beds"], row["occupied"]) for row in rows} == {
        ward: (beds, 0) for ward, beds in story.BEDS.items()
    }


def test_the_review_ranks_from_the_lowest_risk_with_cautions(week):
    rows = week.rows("select * from discharge_review order by rank")
    assert [row["rank"] for row in rows] == list(range(1, 7))
    assert [(row["admission_id"], row["cautions"]) for row in rows] == [
        ("fit", None),
        ("on_oxygen", "on oxygen"),
        ("news2_three", "raised NEWS2"),
        ("day_7", None),
        ("risk_raised", "raised 48-hour risk"),
        ("news2_raised", "raised NEWS2"),
    ]


def test_the_review_accounts_for_everyone_else(week):
    assert {
        name: (row["review_status"], row["review_reason"])
        for name, row in board(week).items()
        if row["review_rank"] is None
    } == {
        "dying": ("left_out", "on end-of-life care"),
        "A1001": ("left_out", "high priority"),
        "news2_high": ("left_out", "high priority; high NEWS2 in the last 24 hours"),
        "in_icu": ("left_out", "in intensive care"),
        **dict.fromkeys(
            ["silent", "stale", "no_urea"], ("left_out", "in doubt about their present state")
        ),
        "day_8": ("left_out", "past day 7"),
        "day_10": ("left_out", "past day 7"),
        "day_4": ("left_out", "day 4 has not ended"),
        "child": ("unranked", "under 18"),
        "no_crp": ("unranked", "CRP not measured on two different days by day 4"),
    }


def test_a_release_in_use_ranks_no_one_until_it_is_validated(week):
    row = board(week, run=2)["day_10"]
    assert row["day_4_risk"] > 0
    assert (row["review_status"], row["review_rank"]) == ("unranked", None)
    assert "has not passed validation" in row["review_reason"]


def test_a_validation_counts_for_its_population_and_until_a_refusal(week_to_change):
    site = week_to_change

    def is_validated():
        with connect(site.site) as warehouse:
            return story.DAY_4.release_id in validated_releases(site.site, warehouse)

    assert is_validated()
    site.edit_settings('population = "all_adults"', 'population = "covid"')
    assert not is_validated()
    site.edit_settings('population = "covid"', 'population = "all_adults"')
    assert is_validated()
    story.record_validation(site, passed=False, hospital="General")
    assert not is_validated()
    # A pass that has no more deaths than the refusal clears nothing, however wide it is.
    story.record_validation(site, passed=True, hospital="General")
    story.record_validation(site, passed=True)
    assert not is_validated()


def test_local_times_follow_the_clock_change_in_any_session(week, engine):
    if engine == "duckdb":
        connection = duckdb.connect(week.folder / "published/wardcast.duckdb", read_only=True)
    else:
        connection = psycopg.connect(week.site.settings.warehouse.url)
    with connection:
        connection.execute("set timezone = 'America/Los_Angeles'")

        def column(query):
            return [value for (value,) in connection.execute(query).fetchall()]

        mornings = [datetime(2025, 10, day, 7) for day in (21, 23, 26)]
        for view in ("publications", "ward_summary", "ward_board_history"):
            assert (
                column(f"select distinct as_of_local from reporting.{view} order by 1") == mornings
            )
        assert column(
            "select prediction_time_local from reporting.scores where admission_id = 'day_7'"
            " and kind = 'landmark' and model = 'news2' and prediction_date >= '2025-10-25'"
            " order by 1"
        ) == [datetime(2025, 10, 25, 6, 30), datetime(2025, 10, 26, 5, 30)]
        for view in ("ward_board", "admissions"):
            assert column(
                f"select admitted_at_local from reporting.{view} where admission_id = 'day_7'"
            ) == [datetime(2025, 10, 19, 0, 30)]
        hours = (now() - datetime(2025, 10, 26, 7)) / timedelta(hours=1)
        assert column("select age_hours from reporting.data_status") == [
            pytest.approx(hours, abs=0.1)
        ]


def test_the_status_says_when_the_data_is_late(week_to_change):
    site = week_to_change

    def status(hours_old, shifted=False, hours_since_run=0):
        with writing(site.site) as warehouse:
            as_of = now() - timedelta(hours=hours_old)
            warehouse.execute(
                "update {ledger}.run_ends set as_of = :time, finished_at = :ended",
                time=as_of,
                ended=now() - timedelta(hours=hours_since_run),
            )
            warehouse.execute(
                "update {ledger}.run_settings set has_shifted_dates = :is", **{"is": shifted}
            )
            return tuple(
                warehouse.execute("select state, warning from {reporting}.data_status")[0].values()
            )

    assert status(35.9) == ("current", None)
    assert status(36.1) == ("late", "The data is out of date.")
    assert status(30, hours_since_run=23) == ("current", None)
    assert status(30, hours_since_run=25.5)[0] == "late"
    assert status(1000, shifted=True) == ("current", None)


def test_a_blocked_run_changes_nothing_but_the_status(week, blocked_week):
    status = blocked_week.row("select * from data_status")
    assert (status["state"], status["run_id"], status["last_run_id"]) == ("blocked", 3, 4)
    assert status["warning"].startswith("The last run was blocked by a data check. These figures")
    for view in (
        *("ward_board_history", "ward_summary", "discharge_review", "publications"),
        *("wards", "admissions"),
    ):
        query = f"select * from {view} order by 1, 2, 3"
        assert blocked_week.rows(query) == week.rows(query)


@pytest.mark.parametrize(
    ("view", "key"),
    [
        *(("wards", "ward_key"), ("admissions", "admission_key"), ("dates", "calendar_date")),
        *(("publications", "run_id"), ("ward_board_history", "board_key")),
        *(("ward_summary", "summary_key"), ("score_outcomes", "score_id")),
    ],
)
def test_each_table_of_the_star_has_one_key_even_if_case_is_ignored(week, view, key):
    keys = [row[key] for row in week.rows(f"select {key} from {view}")]
    assert keys
    assert None not in keys
    assert len({str(each).lower() for each in keys}) == len(keys)


def test_every_fact_finds_its_dimensions(week):
    dimensions = {
        "run_id": "select run_id from publications",
        "ward_key": "select ward_key from wards",
        "admission_key": "select admission_key from admissions",
        "as_of_date": "select calendar_date from dates",
        "prediction_date": "select calendar_date from dates",
    }
    for fact, keys in {
        "ward_board_history": ["run_id", "ward_key", "admission_key", "as_of_date"],
        "ward_summary": ["run_id", "ward_key", "as_of_date"],
        "discharge_review": ["run_id", "ward_key", "admission_key"],
        "score_outcomes": ["run_id", "admission_key", "prediction_date"],
    }.items():
        for key in keys:
            found = week.value(f"select count(*) from {fact} where {key} in ({dimensions[key]})")
            assert found == week.value(f"select count(*) from {fact}") > 0, (fact, key)


def test_the_dimensions_describe_days_and_patients_who_have_left(week):
    days = week.rows("select * from dates order by calendar_date")
    assert [row["calendar_date"] for row in days] == [
        date(2025, 1, 1) + timedelta(days) for days in range(365)
    ]
    assert list(days[298].values()) == [
        *(date(2025, 10, 26), 2025, 10, date(2025, 10, 1), date(2025, 10, 20), 7, "Sun", True)
    ]
    assert week.row(
        "select display_id, age, sex, outcome, ended_at_local from admissions"
        " where admission_id = 'died_early'"
    ) == {
        "display_id": "H-died_early",
        "age": 60,
        "sex": "female",
        "outcome": "died",
        "ended_at_local": datetime(2025, 10, 21, 6),
    }
    # Three runs built most of these admissions, and none changed.
    assert week.value("select count(*) from ledger.admission_details") == len(story.PATIENTS)


def test_a_ward_named_as_a_formula_is_exported_as_text(week):
    text = week.cli("sql", "--csv", "select ward_name, free_beds from ward_summary where is_shown")
    rows = list(csv.reader(io.StringIO(text.out)))
    assert ["'=1+1", "3"] in rows
    assert [SCRIPT, "-1"] in rows


def test_with_hourly_runs_the_data_is_late_once_the_next_is_missed(sites):
    site = sites.copy(story.built_again)
    site.edit_settings("# every_minutes = 60", "every_minutes = 60")
    with mock.patch.object(dimensions, "now", return_value=datetime(2025, 10, 26, 7, 2)):
        site.run_steps(first="check")
    assert site.value("select late_at from data_status") == datetime(2025, 10, 26, 7, 50)


def test_postgresqls_planner_knows_how_many_runs_have_published(postgres_sites):
    week = postgres_sites.shared(story.week)
    with connect(week.site) as warehouse:
        plan = warehouse.value(
            "explain (format json) select * from {ledger}.run_ends where status = 'published'"
        )
    assert plan[0]["Plan"]["Plan Rows"] == week.value("select count(*) from runs") == 3
