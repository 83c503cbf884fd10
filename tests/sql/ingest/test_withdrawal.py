import os
import random

import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.ingest.withdrawal import list_loads, withdraw_load
from orchestration.ledger.raw_tables import is_live
from tests.unit.ingest.folders import NOON, put

HEADERS = {
    "ward_stays": "admission_id,ward,started_at",
    "observations": "patient_id,value,observed_at,code",
}


def content(table, state):
    rows = (f"{key},{value},{NOON}" + ",crp" * (table == "observations") for key, value in state)
    return "\n".join([HEADERS[table], *rows]) + "\n"


def standing(hospital, table):
    """Each key's newest value among the rows that are not withdrawn."""
    key, value = HEADERS[table].split(",")[:2]
    rows = hospital.warehouse.execute(
        f"select * from {{raw}}.{table} where {is_live()} order by _file_id"
    )
    newest = {row[key]: row for row in rows}
    return {name: row[value] for name, row in newest.items() if not row["status"]}


def withdraw(hospital, load, *tables):
    return withdraw_load(hospital.site, hospital.warehouse, load, tables, "wrong unit")


def play(hospital, table, seed, is_snapshot=False):
    """Random deliveries and withdrawals, against a replay of those that were not withdrawn."""
    chance = random.Random(seed)
    deliveries, state = {}, dict.fromkeys("ABCDEF", "1")
    for load in range(1, 8):
        state |= {key: chance.choice("12") for key in chance.sample("ABCDEF", 2)}
        sent = {key: state[key] for key in chance.sample("ABCDEF", chance.choice([3, 5, 6, 6]))}
        # Blank lines make each file's bytes its own.
        hospital.load(**{f"{table}_{load}": content(table, sent.items()) + "\n" * load})
        deliveries[load] = sent
        while len(deliveries) > 2 and chance.random() < 0.4:
            bad = chance.choice(list(deliveries))
            withdraw(hospital, bad, table)
            del deliveries[bad]
            expected = {}
            for sent in deliveries.values():
                expected = sent if is_snapshot else expected | sent
            assert standing(hospital, table) == expected
    files = hospital.warehouse.execute("select * from {raw}.files")
    assert all(0 <= file["rows_stored"] <= file["rows_read"] for file in files)
    assert sum(file["rows_stored"] + file["rows_withdrawn"] for file in files) == len(
        hospital.raw(table, "_line")
    )
    assert len(deliveries) < 7


@pytest.mark.parametrize("table", HEADERS)
@pytest.mark.parametrize("seed", [2, 5])
def test_the_site_stands_as_if_withdrawn_loads_had_never_come(hospital, table, seed):
    play(hospital, table, seed)


@pytest.mark.parametrize("hospital", [{"snapshots": ["ward_stays"]}], indirect=True)
@pytest.mark.parametrize("seed", [3, 4])
def test_so_does_a_snapshot(hospital, seed):
    play(hospital, "ward_stays", seed, is_snapshot=True)


def test_a_withdrawn_file_loads_again_only_when_it_is_delivered_again(hospital):
    hospital.load(ward_stays=content("ward_stays", [("A", "old")]))
    hospital.load(ward_stays=content("ward_stays", [("A", "new")]))
    withdraw(hospital, 2)
    path = hospital.site.input_folder / "ward_stays.csv"
    path = path.rename(path.with_name("ward_stays_archived.csv"))
    assert hospital.load().new_files == 0
    assert standing(hospital, "ward_stays") == {"A": "old"}
    os.utime(path, (1, 1))
    assert hospital.load().rows_stored == 1
    assert standing(hospital, "ward_stays") == {"A": "new"}
    assert hospital.wards() == "oldnewnew"
    assert [row["reason"] for row in list_loads(hospital.warehouse)][:2] == [None, "wrong unit"]


def test_a_file_that_came_again_whole_is_withdrawn_only_by_name(hospital):
    hospital.load()
    hospital.load(ward_stays=(same := content("ward_stays", [("A", "x")])))
    os.utime(put(hospital.site, "ward_stays.csv", same), (1, 1))
    hospital.load()
    assert withdraw(hospital, 2).kept_tables == ["ward_stays"]
    assert standing(hospital, "ward_stays") == {"A": "x"}
    withdraw(hospital, 2, "ward_stays")
    assert standing(hospital, "ward_stays") == {}
    with pytest.raises(ConfigurationError, match="can be withdrawn are: none"):
        withdraw(hospital, 2)


def test_a_repeated_full_extract_is_noted_in_one_range(hospital):
    keys = [(f"A{number}", "x") for number in range(100)]
    hospital.load(ward_stays=content("ward_stays", keys))
    hospital.load(ward_stays=content("ward_stays", reversed(keys)))
    assert hospital.warehouse.value("select count(*) from {raw}.repeats") == 1
    assert withdraw(hospital, 1, "ward_stays").rows_kept == {2: 100}
