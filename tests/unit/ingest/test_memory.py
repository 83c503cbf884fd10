"""Small files that would fill the memory are refused before they do."""

import re
import subprocess
import sys
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.postgres_server import ROOT
from tests.unit.ingest.folders import NOON, read

ROW = {"patient_id": "P1", "code": "crp", "value": "5", "observed_at": NOON}
READ_AND_MEASURE = """
import pathlib, re, sys
from orchestration.core.errors import InputError
from tests.unit.ingest.folders import read
path = pathlib.Path(sys.argv[1])
try:
    read(path.parent, path.read_bytes(), path.name)
except InputError as error:
    print(error)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def refusal(path):
    if sys.platform != "linux":
        pytest.skip("The peak of memory is read from /proc")
    command = [sys.executable, "-c", READ_AND_MEASURE, path]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    message, kilobytes = printed.splitlines()
    assert int(kilobytes) < 600_000
    return message


@pytest.mark.parametrize("keeps_arrow_types", [True, False])
def test_parquet_rows_that_share_one_long_value(tmp_path, keeps_arrow_types):
    zeros = pa.repeat(0, 100_000)
    columns = {
        name: pa.DictionaryArray.from_arrays(zeros, [text])
        for name, text in (ROW | {"value": "x" * 50_000}).items()
    }
    path = tmp_path / "observations.parquet"
    pyarrow.parquet.write_table(pa.table(columns), path, store_schema=keeps_arrow_types)
    assert "Leave out long free text" in refusal(path)


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(list(ROW))
    book.active.append(list(ROW.values()))
    return book, book.active["AU1048576"], path / "observations.xlsx"


@pytest.mark.parametrize("states_its_range", [True, False])
def test_a_stray_cell(tmp_path, states_its_range):
    book, cell, path = workbook(tmp_path)
    cell.value = "x"
    book.save(tmp_path / "saved")
    with zipfile.ZipFile(tmp_path / "saved") as saved, zipfile.ZipFile(path, "w") as copy:
        for name in saved.namelist():
            part = saved.read(name)
            copy.writestr(name, part if states_its_range else re.sub(b"<dimension.*?>", b"", part))
    assert "reaches to AU1048576" in refusal(path)


def test_a_stray_cell_that_is_only_formatted_does_no_harm(tmp_path):
    book, cell, path = workbook(tmp_path)
    cell.number_format = "0.00"
    book.save(path)
    assert [row["value"] for row in read(tmp_path, path.read_bytes(), path.name)] == ["5"]
