import gzip
import io
from datetime import UTC, date, datetime
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from orchestration.core.errors import InputError
from orchestration.ingest import limits
from orchestration.ingest.files import list_input
from orchestration.ingest.input_file import IncompleteFileError, is_cut_short
from orchestration.ingest.reading import text
from tests.unit.ingest.folders import NOON, OBSERVATIONS, new_site, put, read

HEADINGS = ["patient_id", "code", "value", "observed_at"]
ROWS = [["007", "crp", "37.5", "2025-03-14 00:00:00"], ["8", "µ", "12", NOON]]
CLEAN = OBSERVATIONS + "".join(",".join(row) + "\n" for row in ROWS)


def values(rows, columns=HEADINGS):
    return [[row[column] for column in columns] for row in rows]


def as_parquet(**columns):
    content = io.BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), content)
    return content.getvalue()


def as_workbook(sheets, merged=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


WHOLE = {
    "observations.csv": CLEAN.encode(),
    "observations.csv.gz": gzip.compress(CLEAN.encode()),
    "observations.parquet": as_parquet(**dict(zip(HEADINGS, zip(*ROWS, strict=True), strict=True))),
    "observations.xlsx": as_workbook({"Sheet1": [HEADINGS, *ROWS]}),
}
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark and quotes": '\ufeff"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "headings": CLEAN.replace(OBSERVATIONS, "Patient ID, CODE ,Value,ObservedAt\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n,\n"),
    "titles": 'sep=,\nResults, by "code\n\n' + CLEAN,
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "separator after rows": OBSERVATIONS + CLEAN.removeprefix(OBSERVATIONS).replace("\n", ",\n"),
    "separator after header": CLEAN.replace("\n", ",\n", 1),
    "repeated header": CLEAN.replace("\n8", "\n" + OBSERVATIONS + "8"),
}


@pytest.mark.parametrize("way", SAVED)
def test_csv_as_people_save_it(tmp_path, way):
    assert values(read(tmp_path, SAVED[way])) == ROWS


@pytest.mark.parametrize("name", WHOLE)
def test_a_file_loads_only_when_whole(tmp_path, name):
    site = new_site(tmp_path)
    assert values(read(tmp_path, WHOLE[name], name)) == ROWS
    assert not is_cut_short(*list_input(site))
    for length in (0, 10, len(WHOLE[name]) - 22):
        with pytest.raises(IncompleteFileError, match=f"{name} is not whole"):
            read(tmp_path, WHOLE[name][:length], name)
        shows_at_its_end = length == 0 or name.endswith((".parquet", ".xlsx"))
        assert is_cut_short(*list_input(site)) == shows_at_its_end


@pytest.mark.parametrize("name", list(WHOLE)[1:])
def test_a_file_of_another_format_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"{name} .*not in"):
        read(tmp_path, CLEAN, name)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 3), ("utf-16", 1), ("utf-16-le", 1)])
def test_other_encodings_need_the_setting(tmp_path, encoding, line):
    with pytest.raises(InputError, match=f"observations.csv, line {line}: .*input.encoding"):
        read(tmp_path, CLEAN.encode(encoding))
    assert values(read(tmp_path, CLEAN.encode(encoding), encoding=encoding)) == ROWS


@pytest.mark.parametrize("block", [2**20, 40, 75])
def test_lines_are_true_and_a_bad_row_takes_no_other(tmp_path, monkeypatch, block):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", block)
    lines = [
        OBSERVATIONS.strip(),
        f'1,crp,"see\n\nnote",{NOON}',
        "",
        "2,crp",
        f'3,crp,"5,{NOON}',
        f"4,crp,6,{NOON}",
        f'5,crp,7",{NOON}',
        f"{'6' * 201},crp,8,{NOON}",
        f"7,crp,9,{NOON}",
    ]
    assert values(read(tmp_path, "\n".join(lines)), ["_line", "value", "_fault"]) == [
        [2, "see  note", None],
        [6, None, "wrong_number_of_columns"],
        [7, None, "unclosed_quote"],
        [8, "6", None],
        [9, '7"', None],
        [10, "8", "id_too_long"],
        [11, "9", None],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("code", "test"), "no column named code"),
        (CLEAN.replace("\n", ",Value\n"), "more than one column named value"),
        (CLEAN + "x" * 1_000_001 + "\n", "line over the limit"),
    ],
    ids=["missing", "repeated", "long"],
)
def test_refusals(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("observations.csv", "FILE_BYTES"),
        ("observations.csv.gz", "UNPACKED_BYTES"),
        ("observations.parquet", "UNPACKED_BYTES"),
        ("observations.xlsx", "WORKBOOK_UNPACKED_BYTES"),
        ("observations.xlsx", "SHEET_CELLS"),
    ],
)
def test_limits(tmp_path, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match=f"{name} .*limit"):
        read(tmp_path, WHOLE[name], name)


def test_parquet_types(tmp_path):
    content = as_parquet(
        patient_id=[4200010000000001.0, 7.0],
        code=pa.array(["crp", "ph"]).dictionary_encode(),
        value=pa.array([0.1, 7.351], pa.float32()),
        observed_at=[datetime(2025, 3, 14), datetime(2025, 3, 14, 1, 2, 3, 500)],
        available_at=pa.array(
            [datetime(2025, 7, 1, 9, tzinfo=UTC), None], pa.timestamp("ns", "Europe/London")
        ),
        admission_id=[Decimal("10.00"), None],
    )
    rows = read(tmp_path, content, "observations.parquet", decimal_mark=",")
    assert values(rows, [*HEADINGS, "available_at", "admission_id"]) == [
        ["4200010000000001", "crp", "0.1", "2025-03-14 00:00:00", "2025-07-01 09:00:00Z", "10"],
        ["7", "ph", "7.351", "2025-03-14 01:02:03.000500", None, None],
    ]


def test_workbook_cells(tmp_path):
    results = [
        ["Laboratory results"],
        [],
        [None, "Patient ID", "Code", "Value", "Observed at", "Available at"],
        [None, 123, "ph", 7.351, datetime(2025, 3, 14), date(2025, 3, 15)],
        [None, None, "crp", "1,5", datetime(2025, 3, 14, 8, 5), 20250316],
        [None, "9", "crp", 2, 45730.75, 45731],
    ]
    content = as_workbook({"Notes": [["Read me"]], "Results": results}, ["A1:F1", "B4:B5"])
    rows = read(tmp_path, content, "observations.xlsx")
    assert values(rows, ["_line", *HEADINGS, "available_at"]) == [
        [4, "123", "ph", "7.351", "2025-03-14 00:00:00", "2025-03-15"],
        [5, "123", "crp", "1.5", "2025-03-14 08:05:00", "2025-03-16"],
        [6, "9", "crp", "2", "2025-03-14 18:00:00", "2025-03-15"],
    ]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [HEADINGS, [4200010000000001, "crp", 5, NOON]]}, "spreadsheet has damaged"),
        ({"observations": [HEADINGS, *ROWS], "More": [HEADINGS]}, "more than one sheet"),
        ({"Empty": []}, "no column named"),
    ],
)
def test_workbook_refusals(tmp_path, sheets, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, as_workbook(sheets), "observations.xlsx")


def test_listing(tmp_path):
    site = new_site(tmp_path, source="mimic-iv")
    wanted = ["z/emar.csv", "EMAR_9.CSV.GZ", "emar_10.xlsx", "emar_detail.parquet"]
    ignored = [
        ".emar.csv",
        "~$emar.xlsx",
        "emar.csv.part",
        "emar.tmp.csv",
        ".old/emar.csv",
        "x.csv",
    ]
    for name in wanted + ignored:
        put(site, name, "x")
    assert [(file.name, file.table.name) for file in list_input(site)] == list(
        zip(wanted, ["emar", "emar", "emar", "emar_detail"], strict=True)
    )
