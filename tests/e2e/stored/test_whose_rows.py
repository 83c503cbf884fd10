"""Which rows go and which stay, at the erasure and in later loads."""

import json
import shutil
import subprocess
import sys
import threading

import psycopg
import pytest

from orchestration.core.errors import WardcastError
from orchestration.steps.access import writing
from orchestration.warehouse.postgres import purge
from tests.e2e.stored.loads import assert_files_add_up, bed, forget, load, result, stay
from tests.e2e.stored.searching import stored, traces
from tests.shared_sites import migrated
from tests.sites import SiteUnderTest

GONE = "Qz7Xw"


def two_patients(sites):
    site = sites.copy(migrated)
    load(
        site,
        admissions=[stay(f"{GONE}-stay", GONE), stay("ann-stay", "ann")],
        observations=[result(GONE, 1), result("ann", 2)],
        ward_stays=[bed(f"{GONE}-stay"), bed("ann-stay")],
    )
    return site


@pytest.fixture
def site(sites):
    return sites.copy(two_patients)


def column(site, table, name):
    return sorted(value for (value,) in stored(site, f"select {name} from raw.{table}"))


def test_an_unknown_id_changes_nothing_unless_it_is_given_in_advance(site):
    for wrong in (GONE.lower(), f"{GONE}-stay", "x' or '1'='1"):
        outcome = site.cli("forget", wrong)
        assert outcome.status == 1 and "No stored row has that patient_id" in outcome.err
    assert not site.site.erasures_file.exists()
    odd = "o'b:r{raw}%n"
    forget(site, odd, "--in-advance")
    load(site, observations=[result(odd, 3), result("ann", 4)])
    assert column(site, "observations", "value") == ["1", "2", "4"]


def test_a_row_is_whoever_s_its_newest_version_names(site):
    load(
        site,
        admissions=[stay("to-ann", GONE), stay(f"{GONE}-from-ann", "ann")],
        ward_stays=[bed("to-ann"), bed(f"{GONE}-from-ann")],
        observations=[
            result(GONE, 10, observation_id="to-ann"),
            result("ann", 11, observation_id=f"{GONE}-from-ann"),
            result("ann", 12, observation_id=f"{GONE}-moves-later"),
            # Many systems give one dummy admission to all outpatients.
            result(GONE, 13, admission_id="0"),
            result("ann", 14, admission_id="0"),
            result("", 15, admission_id=f"{GONE}-stay"),
        ],
    )
    load(
        site,
        admissions=[stay("to-ann", "ann"), stay(f"{GONE}-from-ann", GONE)],
        observations=[
            result("ann", 10, observation_id="to-ann"),
            result(GONE, 11, observation_id=f"{GONE}-from-ann"),
        ],
    )
    forget(site, GONE)
    assert column(site, "observations", "value") == ["10", "12", "14", "2"]
    load(
        site,
        observations=[
            result(GONE, 12, observation_id=f"{GONE}-moves-later"),
            result("ann", 16, observation_id=f"{GONE}-in-one-file"),
            result(GONE, 16, observation_id=f"{GONE}-in-one-file"),
            result("ann", 17, admission_id="0"),
        ],
    )
    assert column(site, "observations", "value") == ["10", "14", "17", "2"]
    for table in ("admissions", "ward_stays"):
        assert column(site, table, "admission_id") == ["ann-stay", "to-ann"]
    assert traces(site, GONE) == set()


def test_later_admissions_are_kept_out_whichever_of_their_rows_come_first(site):
    forget(site, GONE)
    load(site, ward_stays=[bed(f"{GONE}-2"), bed("ann-2")])
    assert f"{GONE}-2" in column(site, "ward_stays", "admission_id")
    load(
        site,
        admissions=[stay(f"{GONE}-2", GONE), stay(f"{GONE}-3", GONE), stay(f"{GONE}-stay", "new")],
        ward_stays=[bed(f"{GONE}-3")],
    )
    load(site, medications=[{"admission_id": f"{GONE}-3", "drug": "x", "given_at": "2025-03-02"}])
    assert column(site, "ward_stays", "admission_id") == ["ann-2", "ann-stay"]
    assert traces(site, GONE) == set()
    assert stored(
        site, "select patients, admissions, input_rows from ledger.erasures order by 1"
    ) == [
        (0, 2, 1),
        (1, 1, 3),
    ]
    assert stored(site, "select sum(rows_forgotten) from raw.files") == [(3 + 1 + 4 + 1,)]
    kinds = [each["kind"] for each in json.loads(site.site.erasures_file.read_text())["entries"]]
    assert kinds.count("admission") == 3


def test_snapshots_and_withdrawn_loads_keep_their_accounts(site):
    site.edit_settings("snapshots = []", 'snapshots = ["ward_stays"]')
    load(site, ward_stays=[bed("ann-stay")], observations=[result(GONE, 5), result("ann", 6)])
    assert column(site, "ward_stays", "coalesce(status, '')").count("cancelled") == 1
    assert site.cli("loads", "withdraw", 2, "--table", "observations", "--reason", "x").status == 0
    forget(site, GONE)
    assert_files_add_up(site)
    load(site, ward_stays=[bed("ann-stay"), bed(f"{GONE}-stay", "B")])
    assert column(site, "ward_stays", "admission_id") == ["ann-stay"]
    assert traces(site, GONE) == set()


def test_the_last_patient_leaves_nothing_and_may_be_forgotten_twice(site):
    load(site, diagnoses=[{"patient_id": GONE, "code": code} for code in ("E11", "I10")])
    forget(site, "ann")
    forget(site, GONE)
    assert traces(site, GONE) == set()
    assert "had already asked" in forget(site, GONE).out
    assert site.value("select count(*) from erasures") == 2


def test_the_register_and_the_warehouse_mend_or_refuse_each_other(site):
    path = site.site.erasures_file
    forget(site, "ann")
    older = path.read_text()
    forget(site, GONE)
    whole = json.loads(path.read_text())
    for text, message in {
        older[:50]: "is damaged",
        older.replace(whole["key"], "0" * 64): "does not hold this warehouse's key",
    }.items():
        path.write_text(text)
        with pytest.raises(WardcastError, match=message):
            load(site, observations=[result(GONE, 7)])
    path.write_text(older)
    load(site)
    assert column(site, "observations", "value") == []
    assert len(json.loads(path.read_text())["entries"]) == len(whole["entries"])


def test_a_warehouse_put_back_by_hand_is_erased_again(site, sites):
    older = sites.copy(two_patients)
    forget(site, GONE)
    shutil.copy(site.site.erasures_file, older.folder)
    load(older)
    assert traces(older, GONE) == set()
    assert column(older, "observations", "value") == ["2"]


KILLED = """
import importlib, os, signal, sys
from orchestration.cli import main
module, name = sys.argv.pop(1).split(":")
die = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
setattr(importlib.import_module(module), name, die)
main()
"""
IN_THE_PURGE = {
    "duckdb": "warehouse.embedded.writer:replace_durably",
    "postgres": "warehouse.postgres.purge:_wait_for_older_transactions",
}


@pytest.mark.parametrize(
    "point",
    [
        pytest.param("steps.erasures:find_traces", marks=pytest.mark.slow),
        pytest.param("ingest.erasure.rows:mark_applied", marks=pytest.mark.slow),
        pytest.param("steps.erasures:refresh_reader_file", marks=pytest.mark.slow),
        "purge",
        pytest.param("steps.erasures:remove_scratch", marks=pytest.mark.slow),
    ],
)
def test_a_killed_erasure_is_finished_by_the_next_command(site, engine, point):
    function = IN_THE_PURGE[engine] if point == "purge" else point
    command = [f"orchestration.{function}", "--site", site.folder, "forget", "--yes", GONE]
    assert subprocess.run([sys.executable, "-c", KILLED, *command]).returncode == -9
    if point == "purge":
        forget(site, GONE)
    else:
        load(site)
    assert traces(site, GONE) == set()
    assert stored(site, "select input_rows, is_purged from ledger.erasures") == [(3, True)]
    assert not list(site.folder.glob("*.draft*"))


def test_an_open_transaction_cannot_keep_the_rows_unnoticed(postgres, tmp_path, monkeypatch):
    url = postgres.new_database()
    # The job's account is an ordinary one, which sees little of other accounts' sessions.
    job, database = url.replace("wardcast@", "forgetful@"), url.rpartition("/")[2]
    site = SiteUnderTest.create(tmp_path, job)
    with psycopg.connect(url, autocommit=True) as analyst:
        analyst.execute(
            f"create role forgetful login; grant create on database {database} to forgetful"
        )
        load(site, admissions=[stay("s", GONE)], observations=[result(GONE, 1)])
        analyst.execute("begin isolation level repeatable read; select 1")
        with monkeypatch.context() as patch:
            patch.setattr(purge, "WAIT_SECONDS", 0.2)
            outcome = site.cli("forget", GONE)
            assert outcome.status == 1 and "open transaction" in outcome.err
            # Other commands go on, and monitors hear of it.
            with writing(site.site):
                assert "unpurged" in site.cli("status", "--json").out
        ending = threading.Timer(1, analyst.rollback)
        ending.start()
        assert "vacuum full pg_statistic" in forget(site, GONE).err
        assert "unpurged" not in site.cli("status", "--json").out
        ending.join()
        analyst.execute("vacuum full pg_statistic")
    site.edit_settings(job, url)
    assert traces(site, GONE) == set()
