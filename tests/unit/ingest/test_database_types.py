"""A database's types, above all SQL Server's, which no test here has a server for."""

import struct
from decimal import Decimal
from types import SimpleNamespace

import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import mssql
from sqlalchemy.dialects.mssql import pyodbc

from orchestration.ingest.database import engines
from orchestration.ingest.database.changes import ChangeColumn
from orchestration.ingest.reading.times import timestamp_text


def test_sql_server_datetimeoffset_becomes_utc():
    """From the bytes that ODBC gives, through the converter that SQLAlchemy installs."""
    converters = {}
    driver = SimpleNamespace(add_output_converter=converters.__setitem__)
    pyodbc.dialect().on_connect()(driver)
    sent = [(2025, 3, 2, 12, 0, 0, 123_456_700, 5, 30), (2025, 3, 2, 23, 0, 0, 0, -3, -30)]
    values = [converters[-155](struct.pack("<6hI2h", *parts)) for parts in sent]
    assert timestamp_text(engines.as_array([*values, None])).to_pylist() == [
        "2025-03-02 06:30:00.123456Z",
        "2025-03-03 02:30:00Z",
        None,
    ]


def test_a_decimal_keeps_every_digit_and_drops_its_padding():
    long_id = "1234567890123456789012345678901234567"
    sent = [long_id, f"{long_id}.00", "100", "100.0", "7.350", "0.000", "1E+3"]
    read = engines.as_array([Decimal(text) for text in sent]).to_pylist()
    assert read == [long_id, long_id, "100", "100", "7.35", "0", "1000"]


@pytest.mark.parametrize(
    ("kind", "bucket"),
    [
        (mssql.TIMESTAMP(), "CAST(v AS BIGINT) - CAST(v AS BIGINT) % 1000"),
        (mssql.ROWVERSION(), "CAST(v AS BIGINT) - CAST(v AS BIGINT) % 1000"),
        (
            mssql.DATETIMEOFFSET(),
            "DATEPART(year, v) * 10000 + DATEPART(month, v) * 100 + DATEPART(day, v) * 1",
        ),
    ],
)
def test_sql_server_change_columns_compile_without_parameters(kind, bucket):
    change = ChangeColumn(sa.column("v"), kind)
    change.fit(2001, 500_000)
    tally = change.tally_query().compile(dialect=pyodbc.dialect())
    assert (str(tally).endswith(f"GROUP BY {bucket}"), tally.params) == (True, {})
    before, now = {1000: "1 1", 2000: "1 1", 3000: "1 1"}, {1000: "2 9", 2000: "1 1", 3000: "1 1"}
    condition = str(change.condition(before, now).compile(dialect=pyodbc.dialect()))
    assert condition == f"{bucket} IN (1000, 3000) OR {bucket} IS NULL"
