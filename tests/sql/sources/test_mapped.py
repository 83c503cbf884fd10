"""A mapped site through edits to its rows and its mapping, a withdrawn load and an erasure."""

import pytest

from tests.e2e.stored.loads import forget
from tests.e2e.stored.searching import traces
from tests.sql.sources.accounts import fates
from tests.sql.sources.ward import ADMITTED, CHARTED, of, run

MAPPING = """
[tables.moves]
key = ["Move"]
[tables.chart]
key = ["Round"]

[[admissions]]
table = "stays"
admission_id = "Stay"
patient_id = "Stay"
admitted_at = "From"
age = { constant = 60 }
unless = { Class = ["O'Day {{ case }}"] }

[[ward_stays]]
table = "moves"
admission_id = "Stay"
ward = "Ward"
started_at = "From"
level_of_care = { column = "Ward", values = { ITU = "icu" }, otherwise = "ward" }

[[observations]]
table = "chart"
patient_id = "Stay"
observed_at = "When"
wide.Pulse = "heart_rate"
wide.Temp = "temperature"

[[observations]]
table = "labs"
patient_id = "Stay"
observed_at = "When"
code = "Test"
value = "Result"
blood_pressure = ["BP"]

[[patients]]
table = "index"
patient_id = "MRN"
merged_into = "Now"

[[admissions]]
table = "visits"
admission_id = "Visit"
patient_id = "MRN"
admitted_at = "In"
discharged_at = "Out"
age = "Age"

[[observations]]
table = "results"
observation_id = "No"
patient_id = "MRN"
code = "Test"
value = "Result"
observed_at = "When"
"""
OWN_SQL = """
select c_stay as stay, c_when as taken, 60 * cast(c_breaths as integer) / cast(c_seconds as integer)
    as rate, _load_id, _file_id, _line
from {{ newest_site_rows('counts', ['c_stay']) }} as counts
"""
WITH_OWN_SQL = """
[tables.counts]
key = ["Stay"]
columns = ["Breaths", "Seconds"]
times = ["When"]
patient_id = "Stay"

[[observations]]
model = "breathing"
patient_id = "stay"
observed_at = "taken"
code = { constant = "respiratory_rate" }
value = "rate"
"""


def chart(number, stay, pulse, temperature=37):
    return {"Round": number, "Stay": stay, "When": CHARTED, "Pulse": pulse, "Temp": temperature}


def move(number, stay, ward, at=ADMITTED):
    return {"Move": number, "Stay": stay, "Ward": ward, "From": at}


@pytest.fixture(scope="module")
def story(sites):
    settings = {"source": "mapped", "snapshots": ["moves"]}
    site = sites.new(input=settings)
    mapping = site.folder / "mapping.toml"
    mapping.write_text(MAPPING)
    stays = [{"Stay": name, "From": ADMITTED, "Class": "I"} for name in "ABCDE"]
    site.deliver(
        stays=stays,
        moves=[
            move(1, "A", "ITU", "2025-03-02 12:00"),
            move(2, "B", "ITU"),
            move(3, "C", "ITU"),
        ],
        chart=[
            {**chart(number, name, 70 + number), "CRP": 30} for number, name in enumerate("ABCE")
        ],
        labs=[{"Stay": "A", "When": CHARTED, "Test": "bp", "Result": "120 / 60"}],
        index=[{"MRN": "Qz7old", "Now": "Qz7new"}],
        visits=[
            {"Visit": name, "MRN": name, "In": ADMITTED, "Out": "01/01/1900", "Age": "[70-80)"}
            for name in ("Qz7new", "ann")
        ],
        results=[{"MRN": "ann", "No": 5, "When": CHARTED, "Test": "gcs", "Result": 9}],
    )
    first = run(site)
    site.deliver(
        stays=[{**stays[4], "Class": "o'day {{ CASE }}"}],
        moves=[move(1, "A", "North"), move(2, "D", "ITU")],
        chart=[{**chart(0, "A", 70, ""), "CRP": 30}, {**chart(1, "D", 99), "CRP": 30}],
        results=[{"MRN": "Qz7old", "No": 5, "When": CHARTED, "Test": "heart_rate", "Result": 120}],
    )
    edited = run(site)
    forget(site, "Qz7new")
    assert (
        site.cli("loads", "withdraw", 2, "--table", "chart", "--reason", "a test feed").status == 0
    )
    mapping.write_text(
        MAPPING.replace("wide.Temp", 'wide.CRP = { code = "crp", unit = "mg/dL" }\nwide.Temp')
        + WITH_OWN_SQL
    )
    (site.folder / "models").mkdir()
    (site.folder / "models/breathing.sql").write_text(OWN_SQL)
    site.deliver(counts=[{"Stay": "A", "When": "3 Mar 2025 5:00", "Breaths": 9, "Seconds": 30}])
    return site, first, edited, run(site)


def test_the_first_delivery(story):
    first = story[1]
    assert of(first["A"], "ward", "icu", "temperature_mean") == ["ITU", 1, 37]
    assert first["A"]["mean_arterial_pressure_mean"] == 80
    assert sorted(first) == [*"ABCDE", "Qz7new", "ann"]


def test_a_row_whose_key_or_owner_changes_leaves_nothing_behind(story):
    edited = story[2]
    assert of(edited["A"], "ward", "icu") == ["North", 0]
    assert of(edited["B"], "icu", "heart_rate_mean") == [0, None]
    assert of(edited["D"], "icu", "heart_rate_mean") == [1, 99]


def test_an_emptied_cell_a_vanished_row_and_a_filtered_one_are_withdrawn(story):
    edited = story[2]
    assert of(edited["A"], "heart_rate_mean", "temperature_mean") == [70, None]
    assert edited["C"]["icu"] == 0
    assert "E" not in edited


def test_a_changed_mapping_and_the_sites_own_sql_apply_to_earlier_rows(story):
    last = story[3]
    assert last["C"]["crp_latest"] == 300
    assert last["A"]["respiratory_rate_mean"] == 18


def test_a_withdrawn_load_is_undone_and_counted(story):
    site, *_, last = story
    assert [last[name]["heart_rate_mean"] for name in "BD"] == [71, None]
    assert fates(site, "chart")[("not_needed", "load_withdrawn")] == 2
    assert "a test feed" in site.cli("loads", "list").out


def test_a_mapping_merges_records_and_shares_result_ids(story):
    site, _, edited, last = story
    assert of(edited["Qz7new"], "age", "heart_rate_mean") == [75, 120]
    assert edited["ann"]["gcs_latest"] == last["ann"]["gcs_latest"] == 9
    assert traces(site, "Qz7") == set()
