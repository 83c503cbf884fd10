"""The bed meeting's views, and `explain`, on two real runs."""

import math
import re
from datetime import timedelta

import pytest

from orchestration.ledger.releases import add_release
from orchestration.steps.access import writing
from tests.sql.meeting import story
from tests.sql.meeting.story import NEW_WARD, NORTH, SOUTH, TERMS, TODAY, YESTERDAY

NOW = TODAY.replace(tzinfo=None)


@pytest.fixture(scope="module")
def site(sites):
    return sites.shared(story.meeting)


@pytest.fixture(scope="module")
def board(site):
    return site.frame("select * from ward_board").set_index("admission_id")


def test_every_inpatient_has_a_chance_and_the_forecast_is_made_of_them(site, board):
    assert (board["discharge_chance_24h"] > 0).all()
    assert board["discharge_chance_48h"].between(board["discharge_chance_24h"], 1).all()
    site_total = site.row(
        "select * from bed_forecast where is_shown and is_whole_hospital and horizon_hours = 24"
    )
    of_arrivals = site_total["expected_discharges"] - board["discharge_chance_24h"].sum()
    assert 0 <= of_arrivals < 0.2 * site_total["expected_arrivals"]
    tested = site.row("select * from discharge_backtest where is_everyone and horizon_hours = 48")
    assert 0.85 < tested["observed_over_expected"] < 1.15 and tested["auroc"] > 0.65


def test_likely_discharges_leave_out_whoever_is_too_ill(site, board):
    listed = site.frame("select * from likely_discharges").set_index("admission_id")
    is_due = board["expected_discharge_at"] <= NOW + timedelta(hours=48)
    is_likely = is_due | (board["discharge_chance_48h"] >= 0.4)
    is_ill = board["priority"].isin(["high", "no_scores", "end_of_life", "not_covered"])
    is_ill |= board["is_getting_sicker"] | board["doubts"].notna()
    is_ill |= board["level_of_care"] == "icu"
    assert (is_likely & is_ill).any() and not is_ill[listed.index].any()
    assert set(listed.index) == set(board.index[is_likely & board["discharge_barriers"].isna()])
    assert listed["ward"].str.contains("Medical").any()
    assert (listed["is_long_stay"] == (listed["day_of_stay"] >= 7)).all()
    on_oxygen = board.loc[listed.index, "on_oxygen"] == 1
    assert (listed["cautions"].fillna("").str.contains("on oxygen") == on_oxygen).all()


def test_each_hospital_is_the_total_of_its_wards(site, board):
    for hospital in site.rows("select * from hospital_pressure"):
        own = board[board["hospital"] == hospital["hospital"]]
        beds = site.value(
            "select sum(beds) from marts.ward_beds where hospital = :name",
            name=hospital["hospital"],
        )
        assert (hospital["occupied"], hospital["free_beds"]) == (len(own), beds - len(own))
        assert hospital["may_go_home"] == pytest.approx(own["discharge_chance_24h"].sum())
    first_run = "where run_id = 1 and horizon_hours = 48"
    totals, wards = (
        site.frame(f"select hospital, expected_occupied from {view}").groupby("hospital").sum()
        for view in (f"hospital_forecast {first_run}", f"bed_forecast {first_run}")
    )
    assert list(totals.index) == [NORTH, SOUTH]
    assert totals.to_numpy() == pytest.approx(wards.to_numpy())


def test_planned_admissions_reach_their_own_hospital(site):
    assert site.value("select count(*) from marts.planned_admissions") == story.PLANNED
    arrivals = site.frame("select * from hospital_forecast where horizon_hours = 24")
    arrivals = arrivals.set_index(["hospital", "run_id"])["expected_arrivals"]
    # A few of the twelve are the usual elective patients.
    assert 7 < arrivals[NORTH, 2] - arrivals[NORTH, 1] < story.PLANNED
    assert abs(arrivals[SOUTH, 2] - arrivals[SOUTH, 1]) < 1.5


def test_a_new_ward_that_is_over_comes_first(site):
    first, second, *_ = site.rows("select * from ward_pressure order by pressure_order")
    assert (first["ward"], first["outlook"], first["free_beds"]) == (NEW_WARD, "over_now", -2)
    assert first["expected_occupied"] is None and "fewer than 7" in first["no_forecast_reason"]
    assert (second["ward"], second["outlook"]) == ("Northfield Surgical", "likely_over")


def test_no_ward_is_given_a_forecast_that_tested_worse_than_no_change(site):
    tested = site.frame("select * from forecast_backtest where not is_whole_hospital")
    assert (tested["mean_absolute_error"] <= tested["error_same_as_today"]).all()
    rows = site.frame("select * from bed_forecast where run_id = 1 and method = 'no_change'")
    assert len(rows) == (tested["method"] == "no_change").sum() > 0
    assert (rows["expected_occupied"] == rows["occupied_now"]).all()
    # The release's risks are too low, so the expected deaths are not made from them.
    assert site.value("select count(risk_release_id) from bed_forecast") == 0


def test_recent_occupancy_is_the_census(site):
    rows = site.rows("select * from occupancy_outlook where is_whole_hospital order by counted_at")
    assert [row["counted_at"] for row in rows] == [NOW + timedelta(days=n) for n in range(-14, 3)]
    assert [row["occupied"] for row in rows[:15]] == [
        site.value(
            "select count(*) from admissions where admitted_at <= :time"
            " and (ended_at is null or ended_at > :time)",
            time=row["counted_at"],
        )
        for row in rows[:15]
    ]


def test_the_newly_high_were_not_high_yesterday(site, board):
    was_high = site.frame("select * from ward_board_history where run_id = 1 and priority = 'high'")
    expected = set(board.index[board["priority"] == "high"]) - set(was_high["admission_id"])
    assert set(board.index[board["is_newly_high"]]) == expected != set()
    assert not site.rows("select 1 from ward_board_history where run_id = 1 and is_newly_high")


def rising(site, board):
    """Return a patient whose risk rose, with the inputs' values yesterday and today."""
    admission = board.index[board["dynamic_48h_changes"].str.match("lowest S/F", na=False)]
    admission = next(each for each in admission if board["dynamic_48h_trend"][each] == "rising")
    inputs = site.frame(
        "select run_id, term, value from score_inputs where model = 'dynamic_48h'"
        f" and kind = 'current' and admission_id = '{admission}'"
    )
    return admission, inputs.pivot(index="term", columns="run_id", values="value").loc[list(TERMS)]


def test_the_board_gives_the_input_that_moved_most_then_and_now(site, board):
    admission, values = rising(site, board)
    effects = {term: TERMS[term] * (now - then) for term, (then, now) in values.iterrows()}
    assert max(effects, key=effects.get) == "sf_ratio_min"
    then, now = values.loc["sf_ratio_min"]
    changes = board["dynamic_48h_changes"][admission]
    assert changes.startswith(f"lowest S/F ratio {then:.0f} to {now:.0f}")


def test_the_timeline_has_each_score_with_its_vital_signs(site, board):
    admission, _ = rising(site, board)
    rows = site.rows(
        "select timeline.*, features.set_heart_rate, features.news2"
        " from patient_timeline as timeline inner join marts.landmark_features as features"
        " using (admission_id, prediction_time) where admission_id = :id order by prediction_time",
        id=admission,
    )
    assert rows[-1]["dynamic_48h_risk"] == board["dynamic_48h_risk"][admission]
    assert [(row["heart_rate"], row["news2_points"]) for row in rows] == [
        (row["set_heart_rate"], row["news2"]) for row in rows
    ]
    assert any(row["heart_rate"] for row in rows)


def test_a_death_that_the_board_called_low_is_listed(site):
    row = site.row("select * from deaths_called_low")
    assert (row["admission_id"], row["run_id"]) == (site.sudden_death, 1)
    assert (row["hours_to_death"], row["priority"]) == (20, "low")


def test_explain_at_a_time_and_with_another_release(sites, board):
    site = sites.copy(story.meeting)
    admission, values = rising(site, board)

    def risk_in(*options):
        outcome = site.cli("explain", admission, *options)
        assert outcome.status == 0, outcome.err
        return float(re.search(r"risk ([\d.]+)%", outcome.out)[1]) / 100, outcome.out

    def by_hand(run_id, hazard):
        predictor = sum(TERMS[term] * value for term, value in values[run_id].items())
        return pytest.approx(1 - math.exp(-hazard * math.exp(predictor)), abs=1e-4)

    risk, text = risk_in()
    assert risk == by_hand(2, 0.008) and "what changed" in text and "Timeline" in text
    risk, text = risk_in("--at", f"{YESTERDAY:%Y-%m-%d %H:%M}")
    assert risk == by_hand(1, 0.008) and f"{TODAY:%Y-%m-%d}" not in text.partition("\n")[2]
    with writing(site.site) as warehouse:
        add_release(site.site, warehouse, story.OTHER)
    risk, text = risk_in("--release", story.OTHER.release_id)
    assert risk == by_hand(2, 0.004) and "what changed" in text
    assert not site.rows("select 1 from scores where release_id = :id", id=story.OTHER.release_id)
    assert "outside this stay" in site.cli("explain", admission, "--at", "2020-01-01").err
    assert site.cli("explain", admission, "--at", "Tuesday").status == 2
    assert "no release" in site.cli("explain", admission, "--release", "other").err


def test_a_suspension_empties_the_list_of_those_whom_it_leaves_in_doubt(sites):
    site = sites.copy(story.meeting)
    assert site.cli("suspend", "news2", "--reason", "Wrong units").status == 0
    assert not site.rows("select * from likely_discharges")
    assert site.value("select count(news2_changes) from ward_board") == 0
    assert site.value("select count(heart_rate) from patient_timeline") == 0
