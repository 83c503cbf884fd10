import os
import random

import pytest

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.ingest import hashes, load, store
from orchestration.warehouse import connect
from tests.sql.ingest.hospitals import STAYS, Hospital, empty_site, stays
from tests.unit.ingest.folders import NOON, OBSERVATIONS, put
from tests.unit.ingest.test_other_readers import MAPPING


def results(*rows):
    return OBSERVATIONS + "".join(f"{patient},crp,{value},{NOON}\n" for patient, value in rows)


def test_first_load(hospital):
    summary = hospital.load(observations=results(("P1", 5), ("", 6)) + "\nP3,crp\n")
    assert summary == load.LoadSummary(2, 3, 3, 0, ())
    assert hospital.raw("observations", "patient_id, value, unit, _load_id, _line, _fault") == [
        ("P1", "5", None, 1, 2, None),
        ("", "6", None, 1, 3, None),
        ("", None, None, 1, 5, "wrong_number_of_columns"),
    ]
    assert hospital.raw("medications", "drug") == []
    assert hospital.warehouse.execute("select path, rows_read from {raw}.files order by 1") == [
        {"path": "admissions.csv", "rows_read": 0},
        {"path": "observations.csv", "rows_read": 3},
    ]
    longer = results(("P0", 4), ("P1", 5), ("", 6)) + "P3,crp\n"
    assert hospital.load(observations=longer) == load.LoadSummary(1, 4, 1, 0, ())


@pytest.mark.parametrize("names", ["ward_stays", "ward_stays_{}"])
def test_a_return_to_earlier_content_is_a_change(hospital, names):
    for day, ward in enumerate("ABA", 9):
        hospital.load(**{names.format(day): stays(ward)})
    assert hospital.wards() == "ABA"
    assert hospital.load().new_files == 0


def test_a_return_counts_within_one_load_and_after_old_files_go(hospital):
    hospital.load(ward_stays_9=stays("A"), ward_stays_10=stays("B"), ward_stays_11=stays("A"))
    os.utime(hospital.site.input_folder / "ward_stays_10.csv", (0, 0))
    hospital.load()
    for path in hospital.site.input_folder.glob("ward_stays*"):
        path.unlink()
    hospital.load(ward_stays_12=stays("B"))
    assert hospital.wards() == "ABAB"


def test_copied_and_renamed_files_are_skipped(hospital):
    hospital.load(ward_stays_1=stays("A"), ward_stays_2=stays("B"))
    folder = hospital.site.input_folder
    (folder / "ward_stays_1.csv").rename(folder / "ward_stays_3.csv")
    assert hospital.load(ward_stays_copy=stays("A"), ward_stays_0=stays("A")).new_files == 0
    assert hospital.wards() == "AB"


def test_unchanged_files_are_not_opened_again(hospital, monkeypatch):
    hospital.load(ward_stays=stays("A"), ward_stays_copy=stays("A"))
    monkeypatch.delattr("hashlib.file_digest")
    assert hospital.load().new_files == 0


def test_a_key_is_stored_whole_when_its_set_of_rows_changes(hospital):
    hospital.load(observations=results(("P1", 5), ("P2", 1)))
    hospital.load(observations_a=results(("P2", 1), ("P1", 5), ("P1", 7)))
    hospital.load(observations_c=results(("P1", 7), ("P1", 5), ("P1", 5)))
    hospital.load(observations_d=results(("P1", 5)))
    assert hospital.raw("observations", "_load_id, value") == [
        (1, "5"),
        (1, "1"),
        (2, "5"),
        (2, "7"),
        (4, "5"),
    ]


def test_spellings_of_one_code_share_a_key(hospital):
    header = "patient_id,code,status\n"
    hospital.load(diagnoses=header + "P1,I50.9,\n")
    hospital.load(diagnoses=header + "P1,i509,cancelled\n")
    assert hospital.load(diagnoses=header + "P1,I50.9,\nP2,E11,\n").rows_stored == 2


def test_stored_rows_match_a_plain_replay(hospital, monkeypatch):
    monkeypatch.setattr(store, "SLICE_ROWS", 8)
    chance, latest, expected = random.Random(1), {}, []
    for day in range(6):
        files = {}
        for part in range(chance.randint(1, 3)):
            rows = [(f"A{chance.randrange(5)}", chance.choice("XY")) for _ in range(6)]
            sets = {key: {row for row in rows if row[0] == key} for key, _ in rows}
            expected += [row for row in rows if sets[row[0]] != latest.get(row[0])]
            latest |= sets
            lines = "".join(f"{key},{ward},{NOON}\n" for key, ward in rows)
            files[f"ward_stays_{day}_{part}"] = f"Extract {day}.{part}\n{STAYS}{lines}"
        hospital.load(**files)
    assert hospital.raw("ward_stays", "admission_id, ward") == expected


def test_a_failed_load_stores_nothing(hospital):
    hospital.load()
    with pytest.raises(InputError, match=r"ward_stays.csv is not whole"):
        hospital.load(observations=results(("P1", 5)), ward_stays=stays("A") + "A2,B")
    assert hospital.raw("observations", "value") == []
    assert hospital.load(ward_stays=stays("A")).rows_stored == 2


def test_a_growing_file_loads_nothing(hospital):
    def grow(message):
        if "ward_stays" in message:
            put(hospital.site, "ward_stays.csv", stays("A", "B"))

    with pytest.raises(InputError, match=r"ward_stays.csv .*still being written"):
        hospital.load(grow, ward_stays=stays("A"))
    assert hospital.load().rows_stored == 2


def test_a_file_just_written_is_watched_for_growth(duckdb_sites, monkeypatch):
    site = empty_site(duckdb_sites, settle_seconds=120)
    with connect(site) as warehouse:
        hospital = Hospital(site, warehouse)
        monkeypatch.setattr("time.sleep", lambda _: put(site, "observations.csv", results((1, 5))))
        with pytest.raises(InputError, match="still being written"):
            hospital.load()


def test_an_absent_table_is_an_error_only_until_it_has_loaded(hospital):
    path = hospital.site.input_folder / "observations.csv"
    path.unlink()
    with pytest.raises(InputError, match="no file of observations"):
        hospital.load()
    hospital.load(observations=OBSERVATIONS)
    path.unlink()
    assert hospital.load().absent_tables == ("observations",)


@pytest.mark.parametrize("hospital", [{"snapshots": ["ward_stays"]}], indirect=True)
class TestSnapshots:
    def test_an_absent_row_is_withdrawn_once_and_can_return(self, hospital):
        hospital.load(ward_stays=stays("A", "B"))
        assert hospital.load(ward_stays=stays("A")).rows_withdrawn == 1
        assert hospital.load(ward_stays=stays("C")).rows_withdrawn == 0
        hospital.load(ward_stays=stays("C", "B"))
        assert hospital.raw("ward_stays", "ward, status, _load_id")[2:] == [
            ("B", "cancelled", 2),
            ("C", None, 3),
            ("B", None, 4),
        ]

    def test_a_new_hash_function_loses_and_withdraws_nothing(self, hospital, monkeypatch):
        hospital.load(ward_stays=stays("A", "X"))
        with monkeypatch.context() as upgrade:
            usual = hashes._hash
            upgrade.setattr(hashes, "_hash", lambda parts: usual([*parts, "1"]))
            hospital.load(ward_stays=stays("B", "X"))
        hospital.load(ward_stays=stays("A", "X"))
        assert hospital.wards() == "AXBXAX"

    def test_a_broken_line_does_not_withdraw_its_row(self, hospital):
        hospital.load(ward_stays=stays("A", "B", "C"))
        hospital.load(ward_stays=stays("A", "B,extra"))
        cancelled = [ward for ward, status in hospital.raw("ward_stays", "ward, status") if status]
        assert cancelled == ["C"]

    def test_too_many_at_once_are_refused(self, hospital):
        hospital.load(ward_stays=stays(*"A" * 100))
        for kept in (89, 0):
            with pytest.raises(InputError, match=f"lacks {100 - kept} rows"):
                hospital.load(ward_stays=stays(*"A" * kept))
        assert hospital.load(ward_stays=stays(*"A" * 90)).rows_withdrawn == 10


@pytest.mark.parametrize("hospital", [{"snapshots": ["patients"]}], indirect=True)
def test_a_table_without_a_status_cannot_be_a_snapshot(hospital):
    with pytest.raises(ConfigurationError, match=r"input.snapshots names patients"):
        hospital.load()


def test_a_newly_mapped_column_is_read_from_the_files_that_remain(sites):
    site = empty_site(sites, source="mapped")
    (site.folder / "mapping.toml").write_text(MAPPING)
    said = []
    with connect(site) as warehouse:
        for number, (count, crp) in enumerate([(4, 10), (5, 20), (4, 30), (4, 40)], start=1):
            content = f"MRN,Day,Time,Neut #,CRP\n1,2025-03-14,8:05,{count},{crp}\n"
            put(site, f"chart_{number}.csv", content)
            load.load_input(site, warehouse, number, said.append)
        (site.input_folder / "chart_2.csv").unlink()
        (site.folder / "mapping.toml").write_text(MAPPING + 'wide.CRP = "crp"')
        load.load_input(site, warehouse, 5, said.append)
        rows = warehouse.execute("select _load_id, c_neutno, c_crp from {raw}.mapped_chart")
        assert warehouse.value("select sum(rows_stored) from {raw}.files") == 4
    assert sorted(tuple(row.values()) for row in rows) == [
        (1, "4", "10"),
        (2, "5", None),
        (3, "4", "30"),
        (4, "4", "40"),
    ]
    assert any("1 earlier loads of chart cannot be read again" in text for text in said)
