"""Old files that come again, packed, copied or renamed, and those of an earlier wardcast."""

import gzip
import hashlib
import os

import pytest

from orchestration.ingest.withdrawal import withdraw_load
from orchestration.ingest.withdrawal_list import apply_withdrawals, save_withdrawals
from orchestration.ledger.format import MIGRATIONS
from orchestration.ledger.schema import apply_migration
from tests.sql.ingest.hospitals import stays
from tests.unit.ingest.folders import ADMISSIONS, NOON, OBSERVATIONS, put


def written(hospital, name, content, second):
    os.utime(put(hospital.site, name, content), (second, second))


def upgrade_from(hospital, *statements):
    """Give the raw tables an older shape, then apply the migration that took them over."""
    for statement in statements:
        hospital.warehouse.execute(statement)
    (migration,) = (each for each in MIGRATIONS if each.name.startswith("014"))
    with hospital.warehouse.transaction():
        apply_migration(hospital.warehouse, migration)


def test_an_archive_of_yesterdays_file_brings_nothing_back(hospital):
    for second, (yesterday, today) in enumerate(zip(" ABA", "ABAC", strict=True)):
        if second:
            written(hospital, "archive/ward_stays.csv", stays(yesterday), second)
            packed = gzip.compress(stays(yesterday).encode())
            written(hospital, f"ward_stays_{second}.csv.gz", packed, second)
        written(hospital, "ward_stays.csv", stays(today), second)
        hospital.load()
    assert hospital.wards() == "ABAC"


def test_files_that_are_rotated_to_higher_numbers_are_old(hospital):
    folder = hospital.site.input_folder
    for count, ward in enumerate("ABCD"):
        for number in range(count, 0, -1):
            (folder / f"ward_stays.{number}.csv").rename(folder / f"ward_stays.{number + 1}.csv")
        written(hospital, "ward_stays.1.csv", stays(ward), count)
        hospital.load()
    assert hospital.wards() == "ABCD"


def test_a_withdrawn_file_is_not_brought_back_by_a_copy(hospital):
    hospital.load(ward_stays_1=stays("A"))
    hospital.load(ward_stays_2=stays("B"))
    written(hospital, "archive/ward_stays_2.csv", stays("B"), 1)
    hospital.load()
    assert withdraw_load(hospital.site, hospital.warehouse, 2, (), "wrong").kept_tables == []
    written(hospital, "archive/ward_stays_2.csv", stays("B"), 2)
    written(hospital, "ward_stays_2.csv.gz", gzip.compress(stays("B").encode()), 3)
    summary = hospital.load()
    assert summary.new_files == 0 and len(summary.withdrawn_files) == 2
    for path in hospital.site.input_folder.rglob("*.csv*"):
        os.utime(path, (9, 9))
    assert hospital.load().new_files == 0
    assert hospital.load(ward_stays_3=stays("B")).new_files == 1


def test_a_warehouse_put_back_by_other_means_is_withdrawn_from_again(hospital):
    hospital.load(ward_stays_1=stays("A"))
    hospital.load(ward_stays_2=stays("B"))
    withdraw_load(hospital.site, hospital.warehouse, 2, (), "wrong")
    save_withdrawals(hospital.site, hospital.warehouse)
    before = hospital.warehouse.execute("select * from {raw}.withdrawals")
    hospital.warehouse.execute("delete from {raw}.withdrawals")
    assert [apply_withdrawals(hospital.site, hospital.warehouse) for _ in range(2)] == [
        1,
        0,
    ]
    assert hospital.warehouse.execute("select * from {raw}.withdrawals") == before


@pytest.mark.parametrize("unpacked_before_the_upgrade", [False, True])
def test_files_that_were_hashed_as_packed_do_not_load_again(hospital, unpacked_before_the_upgrade):
    text, warehouse = stays("A").encode(), hospital.warehouse
    written(hospital, "ward_stays_1.csv.gz", packed := gzip.compress(text), 5)
    hospital.load(ward_stays_2=stays("B"))
    for table in ("files", "sightings"):
        warehouse.execute(
            f"update {{raw}}.{table} set content_hash = :old where path like '%.gz'",
            old=hashlib.sha256(packed).hexdigest(),
        )
    upgrade_from(
        hospital,
        "alter table {raw}.sightings drop column is_delivery",
        "alter table {raw}.files drop column rows_forgotten",
    )
    assert warehouse.value("select count(*) from {raw}.files where rows_forgotten = 0") == 4
    if not unpacked_before_the_upgrade:
        assert hospital.load().new_files == 0
    (hospital.site.input_folder / "ward_stays_1.csv.gz").unlink()
    written(hospital, "ward_stays_1.csv", text, 5 if unpacked_before_the_upgrade else 6)
    assert hospital.load().new_files == 0
    assert hospital.wards() == "AB"


@pytest.mark.parametrize("hospital", [{"snapshots": ["ward_stays"]}], indirect=True)
def test_a_snapshot_that_was_cut_short_is_made_good_by_the_next(hospital):
    hospital.load(ward_stays_1=stays(*"A" * 20))
    summary = hospital.load(ward_stays_2=stays("A"), ward_stays_3=stays(*"A" * 19))
    assert (summary.rows_stored, summary.rows_withdrawn) == (0, 1)


@pytest.mark.parametrize("name", ["ward_stays.txt", "Ward_Stays.TSV", "ward_stays.txt.gz"])
def test_tab_separated_files(hospital, name):
    text = stays("A").replace(",", "\t").encode()
    put(hospital.site, name, gzip.compress(text) if name.endswith(".gz") else text)
    put(hospital.site, "ward_stays.csv.md5.txt", "d41d8cd9  ward_stays.csv\n")
    put(hospital.site, "ward_stays.csv.part", "admission_id")
    assert hospital.load().unmatched_files == ("ward_stays.csv.md5.txt",)
    assert hospital.wards() == "A"


def test_ids_that_an_export_has_formatted(hospital):
    ids = ["456.0", '"=""00123"""', "1.05", "A.0"]
    hospital.load(observations=OBSERVATIONS + "".join(f"{each},crp,5,{NOON}\n" for each in ids))
    assert hospital.raw("observations", "patient_id") == [("456",), ("00123",), ("1.05",), ("A.0",)]


def test_such_ids_stay_where_an_earlier_version_stored_admissions_under_them(hospital):
    hospital.load(admissions=f"{ADMISSIONS}A1,456,{NOON}\n")
    hospital.warehouse.execute("update {raw}.admissions set patient_id = '456.0'")
    upgrade_from(hospital, "drop table {raw}.id_rules")
    hospital.load(observations=f"{OBSERVATIONS}456.0,crp,5,{NOON}\n")
    assert hospital.raw("observations", "patient_id") == [("456.0",)]


def test_an_upgrade_keeps_the_rule_for_ids_that_was_already_chosen(hospital):
    hospital.load()
    upgrade_from(hospital, "update {raw}.id_rules set mends_ids = false")
    hospital.load(observations=f"{OBSERVATIONS}456.0,crp,5,{NOON}\n")
    assert hospital.raw("observations", "patient_id") == [("456.0",)]
