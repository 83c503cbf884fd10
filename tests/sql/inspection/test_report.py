"""`wardcast inspect` on an extract with numbered tests, local words and shifted dates."""

import csv
import sqlite3

import pytest

from orchestration.admin.inspection.labels import Label, read_labels
from orchestration.ingest.files import list_input, unmatched_names
from tests.sites import SiteUnderTest

MAPPING = """
[tables.lab]
key = ["Stay", "Item", "When"]
[tables.stays]
key = ["Stay"]

[[admissions]]
table = "stays"
admission_id = "Stay"
patient_id = "Stay"
admitted_at = "From"
discharged_at = "To"
outcome = "Outcome"
age = { constant = 60 }

[[observations]]
table = "lab"
patient_id = "Stay"
observed_at = "When"
code = "Item"
value = "Result"
unit = "Unit"

[[labels]]
table = "lab_items"
code = "Item"
label = "Name"
specimen = "Fluid"
"""
# Code, label, fluid, unit and value. Each has 20 results.
ITEMS = [
    (1, "Sodium", "Blood", "mEq/L", 140),
    (2, "Sodium", "Ascites", "mEq/L", 140),
    (3, "SpO2 Desat Limit", "", "%", 90),
    (4, "PH value", "", "", 6.5),
    (5, "Creatinine", "Blood", "", 1.1),
    (6, "Potassium", "Blood", "mmol/L", 4),
    (6, "Magnesium", "Blood", "mmol/L", 4),
    (7, "Albumin", "Blood", "grains", 35),
]
ODD_RESULTS = [
    ("crp", "mgs per litre", 40),
    ("heart_rate", "", "see notes"),
    ("temperature", "°C", 98.6),
    ("oxygen_device", "", "Puffer 9"),
    ("oxygen_device", "", "Mr Example took it off"),
]


def new_site(folder, year, **settings):
    site = SiteUnderTest.create(folder, None, input={"source": "mapped", **settings})
    (folder / "mapping.toml").write_text(MAPPING, encoding="utf-8")
    results = [(code, unit, value) for code, _, _, unit, value in ITEMS] * 20 + ODD_RESULTS
    stay = {"Stay": "A", "From": f"{year}-03-01 08:00", "To": f"{year}-03-09 08:00"}
    site.write("stays.csv", [stay | {"Outcome": "Gone fishing", "Weight": 70}])
    site.write(
        "lab.csv",
        [
            {"Stay": "A", "When": f"{year}-03-02 {number // 60:02}:{number % 60:02}"}
            | {"Item": code, "Result": value, "Unit": unit}
            for number, (code, unit, value) in enumerate(results)
        ],
    )
    site.write(
        "lab_items.csv",
        [{"Item": f"{code}.0", "Name": name, "Fluid": fluid} for code, name, fluid, *_ in ITEMS],
    )
    return site


def inspected(site):
    outcome = site.cli("inspect")
    assert outcome.status == 0, outcome.err
    return "\n".join(" ".join(line.split()) for line in outcome.out.splitlines())


def draft(site, name):
    with (site.folder / f"{name}.draft.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    site = new_site(tmp_path_factory.mktemp("site"), 2025)
    return site, inspected(site)


def test_only_a_label_unit_and_value_that_all_fit_give_a_guess(report):
    site, printed = report
    guesses = {row["code"]: (row["concept"], row["unit"]) for row in draft(site, "codes")}
    assert {code: guessed for code, guessed in guesses.items() if any(guessed)} == {
        "1": ("sodium", ""),
        "5": ("creatinine", "mg/dL"),
    }
    assert "like albumin, but grains is no known unit. The values fit g/L" in printed


def test_what_failed_is_shown_with_where_to_map_it(report):
    _, printed = report
    assert "mgs per litre unit crp 1 unknown_unit words.csv, or codes.csv: unit_override" in printed
    assert "see notes value heart_rate 1 not_a_number codes.csv: value_map" in printed
    assert "98.6 °C value temperature 1 out_of_bounds if the unit is wrong" in printed
    assert "named like tests, for `wide`: Weight" in printed
    assert "shifted_dates" not in printed


def test_the_draft_of_words_holds_terms_and_no_remark(report):
    site, _ = report
    choices = {(row["subject"], row["word"]): row["choices"] for row in draft(site, "words")}
    assert set(choices) == {
        ("unit", "mgs per litre"),
        ("oxygen_device", "Puffer 9"),
        ("outcome", "Gone fishing"),
    }
    assert choices["unit", "mgs per litre"] == "mg/L, mg/dL"


def test_a_table_of_labels_is_neither_loaded_nor_reported_as_unknown(report):
    site = report[0].site
    listed = list_input(site)
    assert sorted(file.name for file in listed) == ["lab.csv", "stays.csv"]
    assert unmatched_names(site, listed) == []


def test_future_dates_and_a_test_that_a_star_ignores_are_pointed_out(tmp_path):
    site = new_site(tmp_path, 2150)
    (tmp_path / "codes.csv").write_text("code,concept\n5,ignore\n*,ignore\n")
    printed = inspected(site)
    assert "set `shifted_dates = true`" in printed
    notes = {row["code"]: row["note"] for row in draft(site, "codes") if row["code"].isdigit()}
    assert notes == {"1": "now ignored by *; from its name and unit"}


def test_labels_are_read_from_a_database(tmp_path):
    site = new_site(tmp_path, 2025, path="sqlite:///ehr.db")
    with sqlite3.connect(tmp_path / "ehr.db") as connection:
        connection.execute("create table LAB_ITEMS as select 7 item, 'Urea' name, null fluid")
    connection.close()
    assert read_labels(site.site) == {"7": {Label("Urea")}}
