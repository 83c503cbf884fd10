"""Mapped, OMOP and FHIR files, as their readers give them."""

import gzip
import io
import json
from datetime import date, time

import openpyxl
import pytest

from orchestration.core.errors import ConfigurationError, InputError
from orchestration.ingest.files import list_input
from orchestration.ingest.input_file import IncompleteFileError
from orchestration.ingest.tables import tables_of
from tests.unit.ingest.folders import NOON, new_site, put, read

MAPPING = """
[[admissions]]
table = "chart"
admission_id = "MRN"
patient_id = "MRN"
admitted_at = "Day"

[[observations]]
table = "chart"
patient_id = "MRN"
observed_at = { date = "Day", time = "Time" }
wide."Neut #" = "neutrophils"
"""


def read_chart(folder, content, name="chart.csv"):
    (folder / "mapping.toml").write_text(MAPPING)
    rows = read(folder, content, name, source="mapped")
    return [[row[f"c_{name}"] for name in ("mrn", "day", "time", "neutno")] for row in rows]


def test_a_mapped_file_as_a_person_saved_it(tmp_path):
    saved = (
        "\ufeffFull blood count\r\n\r\nmrn ; NEUT %;neut#;DAY;time\r\n007;60;4,5;14.03.2025;805\r\n"
    )
    again = "mrn;NEUT %;neut#;DAY;time\r\n;;;;\r\n"
    assert read_chart(tmp_path, saved + again) == [["007", "2025-03-14", "08:05:00", "4.5"]]


def test_a_percentage_is_not_taken_for_the_count(tmp_path):
    with pytest.raises(InputError, match="no column named Neut #"):
        read_chart(tmp_path, "MRN,Day,Time,Neut %\n1,2025-03-14,8:05,60\n")


def test_times_of_day(tmp_path):
    clocks = {
        **dict.fromkeys(["20:05", "8:05 PM", "2005", "200500", "1899-12-30 20:05:00"], "20:05:00"),
        **{
            "5": "00:05:00",
            "2400": "24:00:00",
            "NA": None,
            "17.05.2013": "?17.05.2013",
            "noon": "?noon",
            "0.5": "?0.5",
        },
    }
    content = "MRN,Day,Time,Neut #\n" + "".join(f"1,2025-03-14,{each},4\n" for each in clocks)
    assert [row[2] for row in read_chart(tmp_path, content)] == list(clocks.values())


def test_a_workbook_with_date_and_time_cells(tmp_path):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["MRN", "Day", "Time", "Neut #"])
    book.active.append([7, date(2025, 3, 14), time(8, 5), 4.5])
    book.save(saved)
    rows = read_chart(tmp_path, saved.getvalue(), "chart.xlsx")
    assert rows == [["7", "2025-03-14", "08:05:00", "4.5"]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('admitted_at = "Day"', "", r"\[\[admissions\]\] #1 needs admitted_at"),
        ('admitted_at = "Day"', 'admitted_at = "Day"\ndied = "X"', "names died. Its columns are"),
        (', time = "Time"', "", "observations #1 observed_at: give one of"),
        ("[[admissions]]", "[admissions]", "double brackets"),
        ('"Day"\n', '"Day"\noutcome = { column = "O", values = { 1 = "dead" } }\n', '"dead"'),
        ('table = "chart"', 'model = "mine"', "no models/mine.sql"),
        ('table = "chart"', 'table = "a; drop"', "lower-case letters"),
        ("[[admissions]]", '[tables.chrat]\nkey = ["X"]\n[[admissions]]', "No section reads"),
        ("[[admissions]]", "[[admissions", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_mapping_is_named(tmp_path, old, new, message):
    (tmp_path / "mapping.toml").write_text(MAPPING.replace(old, new, 1))
    with pytest.raises(ConfigurationError, match=message):
        tables_of(new_site(tmp_path, source="mapped"))


def test_a_mapped_database_table_needs_a_key(tmp_path):
    (tmp_path / "mapping.toml").write_text(MAPPING)
    with pytest.raises(ConfigurationError, match=r"Give \[tables.chart\] a `key`"):
        tables_of(new_site(tmp_path, source="mapped", path="warehouse:ehr"))


def test_omop_files_are_told_from_their_namesakes_and_read_as_saved(tmp_path):
    site = new_site(tmp_path, source="omop")
    for name in ("OBSERVATION_PERIOD", "CONCEPT_ANCESTOR", "observation_2", "CONCEPT"):
        put(site, f"{name}.csv", "x\n")
    assert [file.table.name for file in list_input(site)] == ["concept", "observation"]
    header = "MEASUREMENT_ID PERSON_ID MEASUREMENT_CONCEPT_ID MEASUREMENT_DATE VALUE_AS_NUMBER"
    saved = f"{header} MEASUREMENT_SOURCE_VALUE\n{2**63 - 1} 1 3019550.0 14-MAR-25 140,5 NA\n"
    (row,) = read(tmp_path, saved.replace(" ", "\t"), "MEASUREMENT.csv", source="omop")
    columns = ["measurement_id", "measurement_date", "value_as_number", "measurement_source_value"]
    assert [row[name] for name in columns] == [str(2**63 - 1), "2025-03-14", "140.5", "NA"]
    assert row["measurement_concept_id"] == "3019550"


def line(**elements):
    return json.dumps(
        {
            "contained": [{"resourceType": "Patient", "id": "inner", "text": {"div": "{{"}}],
            "resourceType": "Observation",
            "id": "o1",
            "subject": {"reference": "https://ehr.example/Patient/7/_history/2"},
            "effectiveDateTime": "2025-03-02T13:00:00+01:00",
            "valueQuantity": {"value": 5.5, "comparator": "<"},
            **elements,
        }
    )


def test_ndjson_of_any_name_with_its_bad_lines_set_aside(tmp_path):
    lines = [line(), "", "{oops", "[1]", line(code="text"), line(resourceType="Patient"), line()]
    content = gzip.compress(("\ufeff" + "\r\n".join(lines)).encode())
    rows = read(tmp_path, content, "3f9a.ndjson.gz", source="fhir")
    assert [(row["_line"], row["_fault"]) for row in rows] == [
        (1, None),
        *((number, "unreadable_resource") for number in (3, 4, 5)),
        (6, "other_resource_type"),
        (7, None),
    ]
    assert [rows[0][name] for name in ("patient_id", "value", "observed_at")] == [
        "7",
        "<5.5",
        f"{NOON}Z",
    ]


@pytest.mark.parametrize("name", ["a.ndjson", "a.ndjson.gz"])
def test_ndjson_that_is_cut_short_loads_nothing(tmp_path, name):
    whole = "".join(f"{line(id=str(number))}\n" for number in range(2000)).encode()
    with pytest.raises(IncompleteFileError, match=name):
        read(tmp_path, (gzip.compress(whole) if "gz" in name else whole)[:-30], name, source="fhir")


def test_json_that_is_not_ndjson_is_refused(tmp_path):
    with pytest.raises(InputError, match="one resource on each line"):
        read(tmp_path, json.dumps(json.loads(line()), indent=1), "a.ndjson", source="fhir")
