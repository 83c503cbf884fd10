"""One ward's fortnight, in which data arrives late, twice, wrong and not at all."""

import shutil

import psycopg
import pytest

from tests.e2e.job.wards import admission, day, observation, open_ward, rounds
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases


def ward_stay(ward):
    return [{"admission_id": "a3", "ward": ward, "started_at": day(0, -3)}]


@pytest.fixture(scope="module")
def site(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(tmp_path_factory.mktemp("fortnight"), new_warehouse())
    open_ward(site, last_day=10)
    site.deliver(ward_stays=ward_stay("A"))
    site.run_steps(day(10))

    site.promote(invented_releases.dynamic_48h(), invented_releases.carm_n())
    shutil.copy(site.input / "observations_001.csv", site.input / "observations_again.csv")
    (site.input / "admissions_001.csv").rename(site.input / "admissions_renamed.csv")
    site.deliver(
        admissions=[
            admission("a1", status="cancelled"),
            admission("a2", discharged_at=day(7), outcome="alive"),
            admission("a5", discharged_at=day(10, 12), outcome="died"),
            admission("a6"),
            admission("a6", age=91),
            admission(None),
        ],
        observations=[
            *rounds(11, 11),
            observation("a0", "wcc", 30, day(1), unit="10^9/L"),
            observation("a4", "heart_rate", 80, "2062-03-01 10:00"),
            observation("a4", "heart_rate", 80, day(11, -2), patient_id=None),
            observation("a7", "respiratory_rate", 30, day(11, -1), available_at=day(11, -0.5)),
            observation("a7", "respiratory_rate", 30, day(11, -13), available_at=day(11, -0.5)),
        ],
        ward_stays=ward_stay("B"),
    )
    site.run_steps("latest")

    assert site.cli("releases", "rollback", "dynamic_48h").status == 0
    site.deliver(observations=rounds(12, 17), ward_stays=ward_stay("A"))
    site.run_steps(day(17))
    return site


def history(site, name, kind="landmark"):
    return site.rows(
        "select * from score_history where admission_id = :name and model = 'dynamic_48h'"
        " and kind = :kind order by prediction_time, revision",
        name=name,
        kind=kind,
    )


def board(site, run):
    rows = site.rows("select * from ward_board_history where run_id = :run", run=run)
    return {row["admission_id"]: row for row in rows}


def test_an_old_result_revises_its_landmarks_and_the_first_revision_stays(site):
    rows = history(site, "a0")
    revised = [row for row in rows if row["revision"] == 2]
    assert [row["prediction_time"] for row in revised] == [day(1, 3), day(2, 3)]
    for row in revised:
        (first,) = [old for old in rows if old["revision_id"] == row["replaces_id"]]
        rise = row["linear_predictor"] - first["linear_predictor"]
        assert rise == pytest.approx(30 * 0.00651 + 0.0015)
        assert row["release_id"] == first["release_id"]


def test_skipped_days_are_filled_in(site):
    rows = history(site, "a9")
    assert [row["prediction_time"] for row in rows] == [day(number, 3) for number in range(17)]
    # Live means within 36 hours of the runs on days 10, 11 and 17.
    assert [row["landmark"] for row in _numbered(rows) if row["is_live"]] == [9, 10, 16]


def _numbered(rows):
    return [row | {"landmark": number} for number, row in enumerate(rows)]


def test_a_cancelled_admission_is_withdrawn_and_its_history_stays(site):
    assert "a1" in board(site, 1)
    assert "a1" not in board(site, 2)
    assert [row["status"] for row in history(site, "a1")] == ["rank_only", "withdrawn"] * 10
    kinds = site.rows("select distinct kind from scores where admission_id = 'a1'")
    assert kinds == [{"kind": "current"}]


def test_a_late_discharge_withdraws_only_the_later_landmarks(site):
    assert "a2" not in board(site, 2)
    withdrawn = [row for row in history(site, "a2") if row["status"] == "withdrawn"]
    assert [row["prediction_time"] for row in withdrawn] == [day(7, 3), day(8, 3), day(9, 3)]


def test_a_ward_can_change_back(site):
    assert [board(site, run)["a3"]["ward"] for run in (1, 2, 3)] == ["A", "B", "A"]


def test_a_future_observation_is_set_aside_and_does_not_move_the_as_of_time(site):
    assert site.value("select as_of from runs where run_id = 2") == day(11, -0.5)
    assert site.value("select count(*) from marts.rejected_rows where reason = 'future_time'") == 1


def test_nothing_is_counted_twice(site):
    assert site.value("select files_loaded from runs where run_id = 2") == 3
    assert site.rows(
        "select table_name, line from marts.rejected_rows where reason = 'missing_id' order by 1"
    ) == [{"table_name": "admissions", "line": 7}, {"table_name": "observations", "line": 484}]
    assert site.value("select count(*) from marts.admission_features") == 28


def test_a_contradictory_admission_stays_on_the_board_with_its_reason(site):
    row = board(site, 3)["a6"]
    assert (row["news2_status"], row["news2_points"]) == ("withheld", None)
    assert "conflicting_rows" in row["dynamic_48h_reason"]
    assert row["sort_order"] == 1
    assert len(board(site, 3)) == 27


def test_a_promotion_and_its_rollback_restate_no_earlier_score(site):
    statuses = [row["status"] for row in history(site, "a9")]
    assert statuses == ["rank_only"] * 10 + ["scored"] + ["rank_only"] * 6
    current = [row["status"] for row in history(site, "a9", "current")]
    assert current == ["rank_only", "scored", "rank_only"]


def test_an_admission_score_takes_the_release_that_covers_its_discharge(site):
    rows = site.rows("select admission_id, status from scores where model = 'carm_n'")
    statuses = {row["admission_id"]: row["status"] for row in rows}
    assert (statuses["a2"], statuses["a5"], statuses["a9"]) == ("no_release", "scored", "scored")


def test_a_risk_comes_only_from_a_release_that_can_give_one(site):
    assert site.rows(
        "select distinct history.model, releases.origin from score_history as history"
        " left join releases on history.release_id = releases.release_id"
        " where risk is not null order by 1"
    ) == [{"model": "carm_n", "origin": "fitted"}, {"model": "dynamic_48h", "origin": "fitted"}]
    assert site.value("select count(risk) from score_history where run_id = 1") == 0


def test_the_board_orders_by_risk_once_there_is_one(site):
    row = board(site, 2)["a7"]
    assert (row["sort_order"], row["dynamic_48h_rank"]) == (2, 1)
    assert row["dynamic_48h_drivers"].startswith("lowest respiratory rate 30")
    assert board(site, 3)["a9"]["dynamic_48h_trend"] == "steady"


def test_outcomes_follow_each_scores_own_horizon(site):
    def deaths(name, model, kind):
        rows = site.rows(
            "select died from score_outcomes where admission_id = :name and model = :model"
            " and kind = :kind order by prediction_time",
            name=name,
            model=model,
            kind=kind,
        )
        return [row["died"] for row in rows]

    assert deaths("a5", "dynamic_48h", "landmark") == [0] * 9 + [1, 1]
    assert deaths("a9", "dynamic_48h", "landmark") == [0] * 15 + [None] * 2
    assert deaths("a2", "dynamic_48h", "current") == [None]
    assert [deaths(name, "carm_n", "admission") for name in ("a5", "a2", "a9")] == [
        [1],
        [0],
        [None],
    ]


def test_every_published_column_is_described(site, engine):
    query = {
        "duckdb": "select comment from duckdb_columns() where schema_name = 'reporting'",
        "postgres": (
            "select col_description(('reporting.' || table_name)::regclass, ordinal_position::int)"
            " as comment from information_schema.columns where table_schema = 'reporting'"
        ),
    }
    comments = [row["comment"] for row in site.rows(query[engine])]
    assert len(comments) > 150
    assert all(comments)


def test_a_changed_setting_rebuilds_everyone_and_spares_analysts_work(
    site, engine, postgres, tmp_path
):
    site = site.copy(tmp_path / "site", postgres)
    if engine == "postgres":
        with psycopg.connect(site.site.settings.warehouse.url) as analyst:
            analyst.execute("create view public.mine as select count(*) from reporting.scores")
            analyst.execute("grant select on reporting.scores to pg_monitor")
    site.edit_settings('population = "all_adults"', 'population = "covid"')
    site.run_steps(day(17))

    assert site.value("select rebuilds_everyone from runs where is_shown")
    assert site.value("select count(*) from scores where kind = 'landmark'") == 0
    if engine == "postgres":
        assert site.value("select * from public.mine") > 0
        assert site.value("select has_table_privilege('pg_monitor', 'reporting.scores', 'select')")
