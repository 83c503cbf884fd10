"""Promises 2 and 3, over generated load sequences: history stays, and incremental equals full."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import pytest

from orchestration.ingest.load import load_input
from orchestration.steps.access import writing
from orchestration.warehouse import connect
from tests.e2e.job.comparing import assert_same, contents
from tests.e2e.job.stories import load_sequence
from tests.sites import SiteUnderTest
from tests.unit.scoring import invented_releases

POPULATIONS = {1: "all_adults", 2: "covid"}
SEEDS = [1, pytest.param(2, marks=pytest.mark.slow)]
HISTORY = "select * from score_history order by revision_id"
INPUTS = "select * from score_inputs order by revision_id, term"


@dataclass
class Replay:
    site: SiteUnderTest
    histories: list
    contents: dict


@pytest.fixture(scope="module")
def replay(tmp_path_factory, postgres):
    @cache
    def replay(engine, seed):
        url = postgres.new_database() if engine == "postgres" else None
        site = SiteUnderTest.create(tmp_path_factory.mktemp("daily"), url, "UTC", POPULATIONS[seed])
        site.promote(
            invented_releases.carm_n(), invented_releases.day_4(), invented_releases.trees()
        )
        histories = []
        for number, (as_of, tables) in enumerate(load_sequence(seed)):
            if number == 2:
                site.promote(invented_releases.dynamic_48h(), invented_releases.carm_nb())
            site.deliver(**tables)
            site.run_steps(as_of)
            histories.append((site.rows(HISTORY), site.rows(INPUTS)))
        return Replay(site, histories, contents(site))

    return replay


@pytest.mark.parametrize("seed", SEEDS)
def test_daily_runs_equal_one_build(replay, engine, seed, new_warehouse, tmp_path):
    daily = replay(engine, seed)
    assert daily.site.value("select count(*) from runs where rebuilds_everyone") == 1
    with connect(daily.site.site) as warehouse:
        ledger = {
            table: warehouse.read(f"select * from {table}")
            for table in ("{ledger}.releases", "{ledger}.promotions")
        }

    single = SiteUnderTest.create(tmp_path, new_warehouse(), "UTC", POPULATIONS[seed])
    with writing(single.site) as warehouse:
        for table, rows in ledger.items():
            warehouse.execute(f"delete from {table}")
            warehouse.append(table, rows)
    sequence = load_sequence(seed)
    for load_id, (_, tables) in enumerate(sequence, start=1):
        single.deliver(**tables)
        with connect(single.site) as warehouse:
            load_input(single.site, warehouse, load_id, lambda text: None)
    single.run_steps(sequence[-1][0])

    assert_same(daily.contents, contents(single))
    assert {"scored", "missing_inputs", "no_release"} <= set(daily.contents["scores"]["status"])


@pytest.mark.parametrize("seed", SEEDS)
def test_history_is_only_ever_added_to(replay, engine, seed):
    histories = replay(engine, seed).histories
    for earlier, later in pairwise(histories):
        for before, after in zip(earlier, later, strict=True):
            assert len(after) > len(before)
            assert after[: len(before)] == before

    revisions = histories[-1][0]
    assert any(row["status"] == "withdrawn" for row in revisions)
    assert any(row["revision"] > 1 and row["status"] == "scored" for row in revisions)
    assert all(row["revision"] == 1 for row in revisions if row["kind"] == "current")
    assert not any(row["is_live"] for row in revisions if row["revision"] > 1)
    numbers = {}
    for row in revisions:
        numbers.setdefault(row["score_id"], []).append(row["revision"])
    assert all(found == list(range(1, len(found) + 1)) for found in numbers.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_both_engines_give_the_same_marts_and_scores(replay, seed):
    assert_same(replay("postgres", seed).contents, replay("duckdb", seed).contents)


@pytest.mark.parametrize("full_refresh", [False, True])
def test_the_same_time_with_no_new_input_adds_nothing(
    replay, engine, full_refresh, postgres, tmp_path
):
    daily = replay(engine, 1)
    site = daily.site.copy(tmp_path / "site", postgres)
    site.run_steps(load_sequence(1)[-1][0], full_refresh=full_refresh)
    assert (site.rows(HISTORY), site.rows(INPUTS)) == daily.histories[-1]
    assert_same(contents(site), daily.contents)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_row_is_used_or_counted_under_a_reason(replay, engine, seed):
    assert_every_row_is_counted(replay(engine, seed).site, seed)


def assert_every_row_is_counted(site, seed):
    delivered = {}
    for _, tables in load_sequence(seed):
        for table, rows in tables.items():
            delivered[table] = delivered.get(table, 0) + len(rows)
    accounts = site.frame(
        "select * from row_accounts where run_id = (select run_id from runs where is_shown)"
    )
    assert accounts.groupby("table_name")["row_count"].sum().to_dict() == delivered
    set_aside = accounts[accounts["disposition"].isin(["rejected", "not_needed"])]
    assert set_aside["reason"].notna().all()
    rejected = accounts.loc[accounts["disposition"] == "rejected", "row_count"].sum()
    assert site.value("select count(*) from {marts}.rejected_rows") == rejected > 0


@pytest.mark.parametrize("seed", SEEDS)
def test_every_inpatient_has_a_result_or_a_reason(replay, engine, seed):
    assert_every_inpatient_has_a_result_or_a_reason(replay(engine, seed).site)


def assert_every_inpatient_has_a_result_or_a_reason(site):
    boards = site.rows("select * from ward_board_history")
    assert len(boards) > 10
    for row in boards:
        for model in ("dynamic_48h", "carm_n", "carm_nb", "day_4", "news2", "isaric_4c"):
            result = row.get(f"{model}_risk", row.get(f"{model}_points"))
            is_scored = row[f"{model}_status"] == "scored"
            assert (result is not None) == is_scored
            assert is_scored or row[f"{model}_reason"]
        if row["dynamic_48h_linear_predictor"] is not None:
            assert "IL-6 not recorded" in row["dynamic_48h_assumptions"]


def test_two_workers_score_as_one_does(capfd, replay, postgres, tmp_path):
    daily = replay("postgres", 1)
    site = daily.site.copy(tmp_path / "site", postgres)
    site.edit_settings("scoring_workers = 1", "scoring_workers = 2")
    with connect(site.site) as warehouse:
        for table in ("score_revisions", "score_terms"):
            warehouse.execute(f"delete from {{ledger}}.{table}")
    site.run(load_sequence(1)[-1][0], full_refresh=True)

    assert "Scoring, in 2 workers" in capfd.readouterr().err
    assert_same(contents(site), daily.contents)
    numbers = site.row(
        "select count(*) as n, count(distinct revision_id) as ids from score_history"
    )
    assert numbers["n"] == numbers["ids"]
