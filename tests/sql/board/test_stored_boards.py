"""Boards that were stored with columns for each model, and a registry that changes."""

from dataclasses import replace

import pytest

from orchestration.ledger.format import MIGRATIONS
from orchestration.ledger.schema import apply_migration, migrate
from orchestration.warehouse import connect
from orchestration.warehouse.base import SCHEMAS
from scoring.registry import MODELS

MIGRATION = next(file for file in MIGRATIONS if file.stem.endswith("board_scores"))
HISTORY = "select * from {reporting}.ward_board_history order by run_id, sort_order"
RUN_TABLES = ("run_starts", "run_ends", "run_settings", "takedowns")


def test_the_migration_carries_over_every_board_and_the_restated_one(sites, week_to_change):
    with connect(week_to_change.site) as warehouse:
        computed = warehouse.read(HISTORY)
    assert week_to_change.cli("suspend", "news2", "--reason", "For a test").status == 0
    with connect(week_to_change.site) as warehouse:
        shown = warehouse.read(HISTORY)
        restated = warehouse.read("select *, run_id as restated_run_id from {reporting}.ward_board")
        tables = {name: warehouse.read(f"select * from {{ledger}}.{name}") for name in RUN_TABLES}
    assert shown != computed

    site = sites.new().site
    with connect(site) as warehouse:
        earlier = MIGRATIONS[: MIGRATIONS.index(MIGRATION)]
        for schema in SCHEMAS:
            warehouse.execute(f"create schema if not exists {{{schema}}}")
        warehouse.execute(
            "create table {ledger}.format (version integer, views text, site_id text)"
        )
        warehouse.insert("{ledger}.format", version=len(earlier))
        for migration in earlier:
            apply_migration(warehouse, migration)
        for name, rows in (
            tables | {"board_rows": computed, "restated_board_rows": restated}
        ).items():
            columns = warehouse.read(f"select * from {{ledger}}.{name} limit 0").column_names
            warehouse.append("{ledger}." + name, rows.select(columns))
        warehouse.execute(
            "create view {reporting}.ward_board_history as"
            " select runs.as_of, board.* from {ledger}.board_rows as board"
            " inner join {ledger}.run_ends as runs on board.run_id = runs.run_id"
        )
        warehouse.execute("create view an_analysts as select * from {reporting}.ward_board_history")

        stored = warehouse.read("select * from {ledger}.board_rows limit 0").column_names
        migrate(site, warehouse)
        assert set(warehouse.read(HISTORY).schema) == set(shown.schema)
        assert warehouse.read(HISTORY).select(stored).equals(shown.select(stored))
        # An old board was never judged for this list, so it must not pass for stable.
        assert not warehouse.execute("select 1 from {reporting}.ward_board where is_stable")
        assert warehouse.value("select count(*) from an_analysts") == len(shown)
        assert not warehouse.has_table("{ledger}", "board_rows")
        warehouse.execute("delete from {ledger}.takedowns")
        assert warehouse.read(HISTORY).select(stored).equals(computed.select(stored))


def test_a_model_joins_and_leaves_the_board_with_no_migration(week_to_change):
    site = week_to_change
    before = site.rows(HISTORY)
    with pytest.MonkeyPatch.context() as patch:
        added = replace(MODELS["isaric_4c"], name="news2_children", display_name="Children's")
        patch.setitem(MODELS, added.name, added)
        assert site.cli("report").status == 0
        assert site.value("select count(news2_children_status) from ward_board") == 0
        assert "| `news2_children_points` | integer | The news2_children total. |" in (
            site.cli("dictionary").out
        )
        assert site.cli("suspend", "--reason", "For a test").status == 0
        assert site.value("select distinct news2_children_status from ward_board") == "withheld"

    assert site.cli("resume").status == 0
    assert [{name: row[name] for name in before[0]} for row in site.rows(HISTORY)] == before
