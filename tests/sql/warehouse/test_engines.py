from datetime import datetime

import pyarrow as pa
import pytest

from orchestration.core.errors import TransientError
from orchestration.core.site import Site, parse_settings
from orchestration.warehouse import connect


def site_on(url, folder, prefix):
    document = {
        "timezone": "UTC",
        "population": "covid",
        "input": {"path": "."},
        "warehouse": {"url": url, "schema_prefix": prefix},
    }
    return Site(folder, parse_settings(document, "test"))


@pytest.fixture
def warehouse(new_warehouse, tmp_path):
    with connect(site_on(new_warehouse(), tmp_path, "trust_")) as opened:
        opened.execute("create schema {raw}")
        opened.execute(
            "create table {raw}.things (n bigint, label text, x double precision, t timestamp)"
        )
        yield opened


@pytest.mark.parametrize("rows", [0, 3, 1_000_001])
def test_rows_are_counted(warehouse, rows):
    warehouse.append("{raw}.things", pa.table({"n": pa.array(range(rows), pa.int64())}))
    warehouse.analyze("{raw}.things")
    warehouse.execute("create view {raw}.few as select * from {raw}.things where n < 2")
    assert warehouse.count_rows("{raw}.things") == pytest.approx(rows, rel=0.01)
    assert warehouse.count_rows("{raw}.few") == min(rows, 2)


def test_bulk_rows_come_back_unchanged(warehouse):
    rows = pa.table(
        {
            "n": [1, 2, 3, 4, 5],
            "label": ["", None, 'µ "a",\nb :c 100% {raw}', "NA", "\\."],
            "x": [0.1 + 0.2, None, 1e-300, -0.5, 1.0],
            "t": [datetime(2025, 3, 30, 1, 30, 0, 5), None, None, None, datetime(2201, 1, 1)],
        }
    )
    warehouse.append("{raw}.things", rows)
    assert warehouse.read("select * from {raw}.things order by n").equals(rows)
    query = "select label from {raw}.things where n = :n"
    assert warehouse.read(query, n=2).to_pylist() == [{"label": None}]
    assert warehouse.has_table("{raw}", "things")
    assert warehouse.value("select count(*) from trust_raw.things") == 5


def test_a_failed_transaction_leaves_nothing(warehouse):
    with pytest.raises(KeyError), warehouse.transaction():
        warehouse.insert("{raw}.things", n=1, label="it's")
        with warehouse.local_duckdb() as bench:
            warehouse.append_query("{raw}.things", bench, "select 2 as n")
        assert warehouse.value("select count(*) from {raw}.things") == 2
        raise KeyError
    assert warehouse.value("select count(*) from {raw}.things") == 0


def test_a_server_has_one_writer_for_each_prefix(postgres, tmp_path):
    url = postgres.new_database()
    with (
        connect(site_on(url, tmp_path, "trust_")),
        connect(site_on(url, tmp_path, "other_")),
        pytest.raises(TransientError, match="writing to this warehouse"),
    ):
        connect(site_on(url, tmp_path / "copy", "trust_"))
    connect(site_on(url, tmp_path / "copy", "trust_")).close()


def test_columns_are_listed_in_order_with_their_descriptions(warehouse):
    warehouse.execute("comment on column {raw}.things.label is 'A name'")
    warehouse.execute('create view {raw}."Some" as select n from {raw}.things')
    things = [("n", ""), ("label", "A name"), ("x", ""), ("t", "")]
    listed = warehouse.columns_by_table("{raw}")
    assert {name: list(columns.items()) for name, columns in listed.items()} == {"things": things}
    assert warehouse.columns_by_table("{raw}", views=True)["Some"] == {"n": ""}
