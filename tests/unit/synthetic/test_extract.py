import csv
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from orchestration.synthetic import (
    Drift,
    Hospital,
    extract,
    observations,
    write_codes,
    write_extract,
)
from tests.unit.synthetic.reading import END, KEYS

SMALL = Hospital(300, seed=3, end=END, days=40)
DAY = timedelta(days=1)


def read(folder, table):
    files = sorted(folder.glob(f"{table}_2*"))
    return pd.concat([pd.read_csv(f, dtype=str, keep_default_na=False) for f in files])


def in_order(rows):
    return rows.sort_values(list(rows.columns)).reset_index(drop=True)


def forget_hospitals():
    extract._small_tables.cache_clear()
    extract._observation_block.cache_clear()


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a small hospital span several blocks and files, as a large one does."""
    monkeypatch.setattr(observations, "_BLOCK_ADMISSIONS", 60)
    monkeypatch.setattr(extract, "_PART_ROWS", 30_000)
    forget_hospitals()
    yield
    forget_hospitals()


def test_the_seed_decides_every_byte(tmp_path):
    def contents(hospital, name):
        forget_hospitals()
        return [f.read_bytes() for f in write_extract(hospital, tmp_path / name, until=END)]

    first = contents(SMALL, "first")
    assert contents(SMALL, "again") == first
    other = contents(replace(SMALL, seed=4), "other")
    assert all(a != b for a, b in zip(first, other, strict=True))


def test_daily_extracts_add_up_to_the_full_one(tmp_path, small_blocks):
    write_extract(SMALL, tmp_path / "daily", until=END - 10 * DAY)
    for back in range(9, -1, -1):
        until = END - back * DAY
        write_extract(SMALL, tmp_path / "daily", since=until - DAY, until=until)
    forget_hospitals()
    write_extract(SMALL, tmp_path / "full", until=END)

    assert len(list((tmp_path / "full").glob("observations*"))) > 1
    for table, key in KEYS.items():
        daily, full = read(tmp_path / "daily", table), read(tmp_path / "full", table)
        assert not daily.duplicated().any(), f"{table} resends an unchanged row"
        latest = daily.drop_duplicates(key.split(", "), keep="last")
        assert len(full) > 0
        pd.testing.assert_frame_equal(in_order(latest), in_order(full), obj=table)


def test_an_extract_shows_nothing_from_later(tmp_path):
    until = END - 12 * DAY + timedelta(hours=7)
    write_extract(SMALL, tmp_path / "then", until=until)
    write_extract(SMALL, tmp_path / "now", until=END)
    limit = f"{until:%Y-%m-%d %H:%M:%S}"

    for table in KEYS:
        times = read(tmp_path / "then", table).filter(regex="(?<!expected_discharge)_at$")
        assert (times <= limit).all(axis=None), table
    then, now = (read(tmp_path / name, "admissions") for name in ("then", "now"))
    in_hospital = (now.admitted_at <= limit) & ((now.discharged_at > limit) | (now.outcome == ""))
    still_open = then[then.discharged_at == ""]
    assert set(still_open.admission_id) == set(now.admission_id[in_hospital])
    assert (still_open.outcome == "").all()
    assert 0.4 < (still_open.expected_discharge_at != "").mean() < 0.9
    wards = read(tmp_path / "then", "ward_stays")
    assert sorted(wards.admission_id[wards.ended_at == ""]) == sorted(still_open.admission_id)


def test_formats_hold_the_same_rows(tmp_path):
    written = {
        format: write_extract(SMALL, tmp_path / format, until=END, format=format)
        for format in ("csv", "csv.gz", "parquet")
    }
    assert {f.name for f in (tmp_path / "csv").iterdir()} == {
        f"{table}_20260301T0600.csv" for table in KEYS
    }
    for plain, packed, parquet in zip(*written.values(), strict=True):
        expected = pd.read_csv(plain, dtype=str)
        pd.testing.assert_frame_equal(pd.read_csv(packed, dtype=str), expected)
        typed = pd.read_parquet(parquet)
        if "dose" in typed:
            typed["dose"] = typed.dose.astype(int)
        pd.testing.assert_frame_equal(typed.astype(str), expected)


@pytest.mark.parametrize("zone", ["Europe/London", "Australia/Adelaide", "America/New_York"])
def test_times_are_on_the_wall_clock(tmp_path, zone):
    # Each zone changes its clocks within these ten weeks.
    hospital = Hospital(400, 1, datetime(2026, 4, 20, tzinfo=UTC), zone, days=70)
    write_extract(hospital, tmp_path, until=hospital.end)
    simulation, _ = extract._small_tables(hospital)
    utc = pd.to_datetime(simulation.stays.admitted_at, unit="m", utc=True)
    admissions = read(tmp_path, "admissions").sort_values("admission_id")
    assert list(admissions.admitted_at) == list(utc.tz_convert(zone).strftime("%Y-%m-%d %H:%M:%S"))


@pytest.mark.parametrize(
    "changes", [{"admissions": 1}, {"admissions": 5, "days": 1}, {"covid_share": 1}]
)
def test_extreme_hospitals_can_be_written(tmp_path, changes):
    hospital = replace(SMALL, **changes)
    write_extract(hospital, tmp_path / "end", until=END)
    assert len(read(tmp_path / "end", "admissions")) == hospital.admissions
    write_extract(hospital, tmp_path / "before", until=hospital.start - DAY)
    assert all(read(tmp_path / "before", table).empty for table in KEYS)


def test_a_hospital_can_be_free_of_covid(tmp_path):
    write_extract(replace(SMALL, covid_share=0), tmp_path, until=END)
    assert "positive" not in set(read(tmp_path, "observations").value)
    assert "U07.1" not in set(read(tmp_path, "diagnoses").code)


def test_codes_cover_the_local_codes(tmp_path):
    write_extract(SMALL, tmp_path, until=END)
    write_codes(tmp_path / "codes.csv")
    codes = read(tmp_path, "observations").code
    local = set(codes[~codes.str.fullmatch(r"[a-z][a-z0-9_]+|\d+-\d")])
    with (tmp_path / "codes.csv").open() as file:
        assert {row["code"] for row in csv.DictReader(file)} == local


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"until": END + DAY}, "past the hospital's end"),
        ({"until": datetime(2026, 2, 1)}, "until has no time zone"),
        ({"until": END, "since": END}, "before until"),
        ({"until": END, "format": "xlsx"}, "format must be one of"),
    ],
)
def test_a_bad_request_is_refused(tmp_path, request_, message):
    with pytest.raises(ValueError, match=message):
        write_extract(SMALL, tmp_path, **request_)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"admissions": 0}, "admissions must be"),
        ({"seed": -1}, "seed must be"),
        ({"days": 0}, "days must be"),
        ({"covid_share": 35}, "covid_share must be"),
        ({"timezone": "Europe/Nowhere"}, "Unknown timezone"),
        ({"end": datetime(2026, 2, 1)}, "end has no time zone"),
    ],
)
def test_a_bad_hospital_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        replace(SMALL, **changes)


def test_a_negative_drift_is_refused():
    with pytest.raises(ValueError, match="0 or more"):
        Drift(END, -1)
