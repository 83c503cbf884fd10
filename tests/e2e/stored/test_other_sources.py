"""Forgetting a patient of each source that has tables of its own."""

import csv
import gzip
import shutil

import pytest

from orchestration.core.errors import ConfigurationError
from orchestration.ingest.sources import SOURCES
from orchestration.ingest.sources.mimic_iv import MIMIC_IV
from orchestration.synthetic import write_codes
from tests.e2e.stored.loads import forget, load
from tests.e2e.stored.searching import in_tables, stored, traces
from tests.sites import SiteUnderTest
from tests.sql.sources import writers
from tests.sql.sources.accounts import fates, rows_in

GONE = "Qz7Xw"
MAPPING = """
[tables.notes]
columns = ["MRN", "Note"]

[[admissions]]
table = "stays"
admission_id = "Visit"
patient_id = "MRN"
admitted_at = "In"

[[observations]]
table = "chart"
patient_id = "MRN"
observed_at = "At"
wide.Pulse = "heart_rate"
"""


def test_every_table_about_patients_says_whose_its_rows_are():
    impersonal = {
        table.raw_name
        for tables in (source.tables for source in SOURCES.values())
        for table in tables
        if not (table.naming("patient") or table.naming("admission"))
    }
    assert impersonal == {
        *("wards", "omop_care_site", "omop_concept", "fhir_location", "fhir_medication")
    }


def test_every_table_of_mimic_iv(tmp_path):
    def deliver():
        rows = {GONE: f"{GONE}-stay", "ann": "ann-stay"}.items()
        tables = {
            table.name: [
                dict.fromkeys(table.required, patient) | {"hadm_id": stay} for patient, stay in rows
            ]
            for table in MIMIC_IV.tables
        }
        load(site, **{name: rows * site._deliveries + rows for name, rows in tables.items()})

    site = SiteUnderTest.create(tmp_path, None, input={"source": "mimic-iv"})
    deliver()
    every = {f"raw.{table.raw_name}" for table in MIMIC_IV.tables}
    assert in_tables(site, GONE) == every
    forget(site, GONE)
    deliver()
    assert traces(site, GONE) == set()
    assert in_tables(site, "ann") >= every


def test_a_mapping_must_say_whose_rows_are_and_may_change_afterwards(tmp_path):
    def remap(old, new):
        mapping.write_text(mapping.read_text().replace(old, new))

    site = SiteUnderTest.create(tmp_path, None, input={"source": "mapped"})
    mapping = tmp_path / "mapping.toml"
    mapping.write_text(MAPPING + '[tables.old]\ncolumns = ["Who"]\n')
    both, at = (GONE, "ann"), "2025-03-01"
    load(
        site,
        stays=[{"Visit": f"{who}-stay", "MRN": who, "In": at, "Age": 60} for who in both],
        chart=[{"MRN": who, "At": at, "Pulse": 70} for who in both],
        notes=[{"MRN": who, "Note": "x"} for who in both],
        old=[{"Who": who} for who in both],
    )
    mapping.write_text(MAPPING)
    refused = site.cli("forget", GONE)
    assert refused.status == 2 and "[tables.notes]" in refused.err
    remap("[tables.notes]", '[tables.notes]\npatient_id = "Hospital no"')
    assert "`wardcast run` first" in site.cli("forget", GONE).err
    remap("Hospital no", "MRN")
    forget(site, GONE)
    # A new column has the first files read again.
    remap('admitted_at = "In"', 'admitted_at = "In"\nage = "Age"')
    load(site)
    assert stored(site, "select c_mrn, c_age from raw.mapped_stays") == [("ann", "60")]
    assert stored(site, "select c_who from raw.mapped_old") == [("ann",)]
    assert traces(site, GONE) == set()
    mapping.write_text(MAPPING)
    with pytest.raises(ConfigurationError, match="cannot be found in notes"):
        load(site)


def forget_between_runs(site, patient, marks, as_of):
    """Returns once the whole input has been delivered again, and a run has accounted for it."""
    site.run(as_of)
    before = rows_in(site)
    others = f"select * from score_history where patient_id != '{patient}' order by revision_id"
    history = site.rows(others)
    assert all(traces(site, mark) for mark in marks)
    forget(site, patient)
    assert not any(traces(site, mark) for mark in marks)
    for path in [path for path in site.input.rglob("*.*") if ".csv" in path.suffixes[-2:]]:
        with (gzip.open if path.suffix == ".gz" else open)(path, "ab") as file:
            file.write(b"\n")
    for path in site.input.glob("*.ndjson"):
        path.write_bytes(path.read_bytes() + b"\n")
    site.run(as_of)
    assert rows_in(site) == {name: 2 * count for name, count in before.items()}
    assert not any(traces(site, mark) for mark in marks)
    assert site.rows(others) == history
    erased = site.value("select input_rows from erasures")
    counted = sum(fates(site, name).get(("not_needed", "forgotten"), 0) for name in before)
    assert counted == 2 * erased > 0


@pytest.mark.slow
@pytest.mark.parametrize("source", ["mapped", "omop", "fhir"])
def test_a_generated_hospital(source, tmp_path, new_warehouse):
    tables = writers.native_tables(tmp_path / "extract")
    treated = tables["medications"][0]["admission_id"]
    patient = next(row for row in tables["admissions"] if row["admission_id"] == treated)[
        "patient_id"
    ]
    # The generator numbers patients and admissions alike.
    names = {patient: "7766554433221100"}
    stays = [row["admission_id"] for row in tables["admissions"] if row["patient_id"] == patient]
    stays = {stay: f"88776655443322{number:02}" for number, stay in enumerate(stays)}
    for row in (row for rows in tables.values() for row in rows):
        for column, renamed in (("patient_id", names), ("admission_id", stays)):
            if row.get(column) in renamed:
                row[column] = renamed[row[column]]
    settings = {"source": source, "terms": {} if source == "mapped" else writers.TERMS}
    site = SiteUnderTest.create(
        tmp_path / "site", new_warehouse(), writers.HOSPITAL.timezone, input=settings
    )
    getattr(writers, f"write_{source}")(tables, site)
    write_codes(site.site.codes_file)
    marks = [names[patient], *stays.values()]
    forget_between_runs(site, names[patient], marks, writers.END.isoformat())


@pytest.mark.slow
def test_the_mimic_iv_demo(public_data, tmp_path):
    settings = {"source": "mimic-iv", "shifted_dates": True}
    site = SiteUnderTest.create(tmp_path, None, input=settings)
    shutil.copytree(
        public_data / "mimic_iv", site.input, dirs_exist_ok=True, copy_function=shutil.copyfile
    )
    with gzip.open(next(site.input.rglob("admissions.csv.gz")), "rt") as file:
        first = next(csv.DictReader(file))
    forget_between_runs(
        site, first["subject_id"], [first["subject_id"], first["hadm_id"]], "latest"
    )
