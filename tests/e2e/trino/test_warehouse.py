"""What the job asks of any warehouse, and what Trino needs besides."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pyarrow as pa
import pytest

from orchestration.core.errors import ConfigurationError, TransientError
from orchestration.core.site import Site
from orchestration.ingest.load import load_input
from orchestration.ingest.withdrawal import withdraw_load
from orchestration.ledger.schema import migrate
from orchestration.warehouse import connect
from orchestration.warehouse.trino import lease
from tests.e2e.job.wards import admission, rounds
from tests.postgres_server import free_port
from tests.sites import SiteUnderTest

pytestmark = pytest.mark.slow


@pytest.fixture
def site(cluster, tmp_path):
    site = SiteUnderTest.create(tmp_path, cluster.new_warehouse()).site
    with connect(site) as warehouse:
        warehouse.execute(
            "create schema {raw};"
            " create table {raw}.things (n bigint, label text, x double precision, t timestamp)"
        )
        warehouse.insert("{raw}.things", n=0, label="it's :n \\")
    return site


def things(warehouse):
    return warehouse.read("select n from {raw}.things order by n")["n"].to_pylist()


def test_bulk_rows_come_back_unchanged_and_leave_no_file(site, cluster):
    rows = pa.table(
        {
            "n": [1, 2, 3, 4],
            "label": ["", None, 'µ "a",\nb :c 100% {raw}', "NA"],
            "x": [0.1 + 0.2, None, 1e-300, -0.5],
            "t": [datetime(2025, 9, 28, 2, 30, 0, 5), None, None, datetime(2201, 1, 1)],
        }
    )
    with connect(site) as warehouse:
        warehouse.append("{raw}.things", rows)
        assert warehouse.read("select * from {raw}.things where n > :n order by n", n=0) == rows
        assert warehouse.value("select label from {raw}.things where n = 0") == "it's :n \\"
    assert not list(cluster.transfer_folder.rglob("*.parquet"))


def test_a_failed_transaction_leaves_nothing(site):
    with connect(site) as warehouse:
        with pytest.raises(KeyError), warehouse.transaction():
            warehouse.execute("delete from {raw}.things where n = 0")
            warehouse.append("{raw}.things", pa.table({"n": [1, 2]}))
            warehouse.execute("create table {raw}.more (n integer)")
            assert things(warehouse) == [1, 2]
            raise KeyError
        assert things(warehouse) == [0]
        assert not warehouse.has_table("{raw}", "more")


def test_a_killed_transaction_is_rolled_back_by_the_next_writer_alone(site):
    script = """
import os, pathlib, sys
from orchestration.core.site import Site
from orchestration.ingest.load import load_input
from orchestration.ingest.withdrawal import withdraw_load
from orchestration.warehouse import connect
from tests.e2e.job.wards import admission, rounds
warehouse = connect(Site.open(pathlib.Path(sys.argv[1])))
with warehouse.transaction():
    warehouse.insert("{raw}.things", n=1)
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script, site.folder]).returncode == -9
    with connect(site, is_only_writer=False) as worker:
        assert things(worker) == [0, 1]
    with connect(site) as warehouse:
        assert things(warehouse) == [0]


def test_compacting_merges_files_and_keeps_the_rows(site):
    files = 'select count(*) from {raw}."things$files"'
    with connect(site) as warehouse:
        for n in (1, 2):
            warehouse.insert("{raw}.things", n=n)
        assert warehouse.value(files) == 3
        warehouse.compact()
        assert (warehouse.value(files), things(warehouse)) == (1, [0, 1, 2])


def test_a_statement_that_outlives_its_client_is_stopped(site, cluster):
    endless = ", ".join(f"unnest(sequence(1, 10000)) as {name} (n)" for name in "abc")
    with connect(site) as first, ThreadPoolExecutor(1) as thread:
        insert = f"insert into {{raw}}.things (n) select sum(a.n % (b.n + c.n)) from {endless}"
        running = thread.submit(first._run, first.qualify(insert))
        while not cluster.rows(
            "select 1 from system.runtime.queries where state = 'RUNNING' and query like 'insert%'"
        ):
            assert not running.done(), running.exception()
        with connect(site) as second:
            assert "ADMINISTRATIVELY_KILLED" in str(running.exception(timeout=60))
            assert things(second) == [0]


def test_snapshots_and_a_withdrawn_load_store_what_they_do_on_duckdb(cluster, tmp_path):
    stored = []
    for name, settings in {"duckdb": None, "trino": cluster.new_warehouse()}.items():
        site = SiteUnderTest.create(tmp_path / name, settings, input={"snapshots": ["admissions"]})
        days = [["a", "b", "c"], ["a", "c", "d"], ["a", "c", "d", "e"]]
        for load_id, names in enumerate(days, start=1):
            site.deliver(admissions=list(map(admission, names)), observations=rounds(0, 0, names))
            with connect(site.site) as warehouse:
                migrate(site.site, warehouse)
                load_input(site.site, warehouse, load_id, lambda text: None)
        with connect(site.site) as warehouse:
            with warehouse.transaction():
                withdraw_load(site.site, warehouse, 2, (), "for a test")
            query = "select admission_id, status, _load_id from {raw}.admissions order by 3, 1"
            stored.append(warehouse.execute(query))
    assert {"admission_id": "b", "status": "cancelled", "_load_id": 3} in stored[0]
    assert stored[1] == stored[0]


def test_a_cluster_that_is_down_is_a_passing_fault(tmp_path):
    settings = {"url": f"trino://me@127.0.0.1:{free_port()}/iceberg", "transfer_folder": "out"}
    with pytest.raises(TransientError, match="Trino cannot be reached"):
        connect(SiteUnderTest.create(tmp_path, settings).site)


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("trino://me:secret@127.0.0.1/iceberg", "holds a password"),
        ("trino://127.0.0.1/iceberg", "lacks a user"),
        ("trino://me@127.0.0.1:port/iceberg", "wrong port"),
        ("trino://me@127.0.0.1/iceberg", "transfer_folder"),
    ],
)
def test_a_wrong_setting_is_named(url, cause, tmp_path):
    with pytest.raises(ConfigurationError, match=cause):
        connect(SiteUnderTest.create(tmp_path, url).site)


def test_a_copy_of_the_folder_cannot_write_or_clear_up_beside_a_writer(site, tmp_path_factory):
    copy = Site.open(shutil.copytree(site.folder, tmp_path_factory.mktemp("copy") / "site"))
    for is_only_writer in (True, False):
        with connect(site, is_only_writer=is_only_writer) as first, first.transaction():
            first.insert("{raw}.things", n=1)
            with pytest.raises(TransientError, match="Another wardcast command is writing"):
                connect(copy)
    with connect(copy) as second:
        assert things(second) == [0, 1, 1]


def test_a_lease_lasts_while_it_is_renewed_and_then_lapses(site, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 9)
    copy = Site.open(shutil.copytree(site.folder, tmp_path_factory.mktemp("copy") / "site"))
    with connect(site) as first:
        time.sleep(10)
        with pytest.raises(TransientError):
            connect(copy)
        # As when its machine is suspended.
        first._lease._ended.set()
        time.sleep(11)
        with connect(copy) as second:
            second.insert("{raw}.things", n=2)
        with pytest.raises(TransientError, match="lost touch"):
            first.insert("{raw}.things", n=1)
        assert things(first) == [0, 2]
