import duckdb
import pytest

from orchestration.core.errors import InputError
from tests.unit.ingest.folders import read, read_column

TIMES = {
    "2025-03-14 08:05:09": "2025-03-14 08:05:09",
    "2025-03-14T08:05:09": "2025-03-14 08:05:09",
    "2025-03-14\xa008:05:09": "2025-03-14 08:05:09",
    "2025-03-14 08:05": "2025-03-14 08:05:00",
    "2025-03-14 08:05:09.25": "2025-03-14 08:05:09.250000",
    "2025-03-14 08:05:09.000": "2025-03-14 08:05:09",
    "2025-03-14 08:05:09.1234567": "2025-03-14 08:05:09.123456",
    "2025-03-14T08:05:09Z": "2025-03-14 08:05:09Z",
    "2025-03-14T00:05:09+01:00": "2025-03-13 23:05:09Z",
    "2025-03-14T08:05+01": "2025-03-14 07:05:00Z",
    "2025-03-14 08:05:09.0000000 -05:30": "2025-03-14 13:35:09Z",
    "2025-03-14 08:05:09 +0530": "2025-03-14 02:35:09Z",
    "2025-03-14 08:05:09 UTC": "2025-03-14 08:05:09Z",
    "2025-03-14": "2025-03-14",
    "2025-03-14 24:00:00": "2025-03-15 00:00:00",
    "2025/3/14 8:05": "2025-03-14 08:05:00",
    "20250314": "2025-03-14",
    "202503140805": "2025-03-14 08:05:00",
    "20250314080509+0100": "2025-03-14 07:05:09Z",
    "14/03/2025 08:05": "2025-03-14 08:05:00",
    "14.03.2025, 08:05:09": "2025-03-14 08:05:09",
    "14-MAR-25 08.05.09.000000 PM": "2025-03-14 20:05:09",
    "14MAR2025:08:05:09": "2025-03-14 08:05:09",
    "Mar 14 2025 12:05AM": "2025-03-14 00:05:00",
    "March 14th, 2025 at 12:05 p.m.": "2025-03-14 12:05:00",
    "Fri, 14 Mar 2025 08:05:09 GMT": "2025-03-14 08:05:09Z",
    "NULL": None,
    "\\N": None,
    "NaT": None,
    "2025-02-30 10:00:00": "2025-02-30 10:00:00",
    "yesterday": "yesterday",
}


def test_times_in_one_file(tmp_path):
    assert read_column(tmp_path, "observed_at", TIMES) == list(TIMES.values())


def test_each_time_alone(tmp_path):
    """A file of one spelling may take the quick path, which must agree."""
    assert {text: read_column(tmp_path, "observed_at", [text])[0] for text in TIMES} == TIMES


def test_no_unread_time_can_be_cast(tmp_path):
    odd = ["infinity", "epoch", "24-01-02", "24-01-02 10:00:00", "2025-03-14 08:05:09 BST", "45730"]
    for text in read_column(tmp_path, "observed_at", odd):
        assert duckdb.execute("select try_cast(? as timestamp)", [text]).fetchone() == (None,)


@pytest.mark.parametrize(
    ("values", "settings", "first"),
    [
        (["01/02/2025", "13/02/2025"], {}, "2025-02-01"),
        (["01/02/2025", "02/13/2025"], {}, "2025-01-02"),
        (["02/02/2025"], {}, "2025-02-02"),
        (["01/02/2025"], {"date_order": "month_first"}, "2025-01-02"),
        (["1/2/25 9:00"], {"date_order": "day_first"}, "2025-02-01 09:00:00"),
        (["13/02/2025"], {"date_order": "month_first"}, "13/02/2025"),
    ],
)
def test_day_and_month(tmp_path, values, settings, first):
    assert read_column(tmp_path, "observed_at", values, **settings)[0] == first


@pytest.mark.parametrize(
    "values", [["01/02/2025"], ["01/02/2025", "13/02/2025", "02/13/2025"], ["25/01/15"]]
)
def test_doubtful_dates_name_the_setting(tmp_path, values):
    with pytest.raises(InputError, match=r"observations.csv, line 2: .*input.date_order") as error:
        read_column(tmp_path, "observed_at", values)
    assert values[0] not in str(error.value)


def test_no_century_of_birth_is_guessed(tmp_path):
    rows = read(tmp_path, "patient_id,birth_date\nP1,14-MAR-25\n", "patients.csv")
    assert rows[0]["birth_date"] == "14-MAR-25"


@pytest.mark.parametrize(
    ("values", "settings", "expected"),
    [
        (["37,5", "1.234", "7,351", "< 0,5"], {}, ["37.5", "1234", "7.351", "<0.5"]),
        (["37.5", "1,234", "7.351", ">1,000.5"], {}, ["37.5", "1234", "7.351", ">1000.5"]),
        (["1.234,5", "1 234,5", "1'234", "−3"], {}, ["1234.5", "1234.5", "1234", "-3"]),
        (["7.351", "８８", "≥ 15"], {}, ["7.351", "88", ">=15"]),
        (["37,5", "1.234 H", "7,351 L"], {}, ["37.5", "1234 H", "7.351 L"]),
        (["37.5", "7.351 L"], {}, ["37.5", "7.351 L"]),
        (["1,234"], {"decimal_mark": ","}, ["1.234"]),
        (["1,234"], {"decimal_mark": "."}, ["1234"]),
        (["1,2,3", "not done, clotted", "12 34"], {}, ["1,2,3", "not done, clotted", "12 34"]),
    ],
)
def test_numbers(tmp_path, values, settings, expected):
    assert read_column(tmp_path, "value", values, **settings) == expected


@pytest.mark.parametrize(("value", "separator"), [("1,234", ","), ("1.234", ";")])
def test_doubtful_numbers_name_the_setting(tmp_path, value, separator):
    with pytest.raises(InputError, match=r"line 3: value .*input.decimal_mark") as error:
        read_column(tmp_path, "value", ["12", value], separator)
    assert "234" not in str(error.value)


def test_ids_stay_as_written(tmp_path):
    ids = ["00123", "123", " 7 ", "1e5", "NA", "NULL"]
    assert read_column(tmp_path, "patient_id", ids) == ["00123", "123", "7", "1e5", "NA", None]


def test_ids_rounded_by_a_spreadsheet_stop_the_load(tmp_path):
    with pytest.raises(InputError, match=r"line 3: patient_id .*spreadsheet has damaged"):
        read_column(tmp_path, "patient_id", ["1", "4.20001E+15"])


def test_null_markers_spare_sodium(tmp_path):
    assert read_column(tmp_path, "code", ["NA"]) == ["NA"]
    assert read_column(tmp_path, "unit", ["NA", "NaN", " ", "\0", "mg"]) == [None] * 4 + ["mg"]
