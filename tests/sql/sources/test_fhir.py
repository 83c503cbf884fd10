"""A FHIR site through a second export that amends the first."""

import pytest

from tests.sql.sources.fhir_resources import LOINC, encounter, observation
from tests.sql.sources.ward import CHARTED, of, run
from tests.sql.sources.writers import coded, reference, write_ndjson


@pytest.fixture(scope="module")
def story(sites):
    settings = {"source": "fhir", "terms": {"admission": ["stay"], "icu": ["High Care"]}}
    site = sites.new(input=settings)

    def export(number, **resources):
        for kind, of_kind in resources.items():
            write_ndjson(site.input / f"{number}.{kind}.ndjson", kind, of_kind)
        return run(site)

    pressures = [
        {"code": coded(code, LOINC), "valueQuantity": {"value": value, "code": "mm[Hg]"}}
        for code, value in (("8480-6", 120), ("8462-4", 60))
    ]
    part_of_a = {"partOf": reference("Encounter", "A"), "patient": "A"}
    potassium = {"code": "2823-3", "at": "2025-03-02T06:00:00Z"}
    first = export(
        1,
        Patient=[{"id": name, "birthDate": "1950"} for name in "ABCD"],
        Location=[
            {"id": "w", "name": "High Care", "physicalType": coded("wa")},
            {"id": "r", "physicalType": coded("ro"), "partOf": reference("Location", "w")},
            {
                "id": "b",
                "name": "Bed 4",
                "physicalType": coded("bd"),
                "partOf": reference("Location", "r"),
            },
        ],
        Encounter=[
            *map(encounter, "AC"),
            encounter("B", place="w"),
            encounter("D", kind="DAY-CASE"),
            encounter("ed", kind="EMER", start="2025-03-01T07:00:00+01:00", **part_of_a),
            encounter("unit", place="b", **part_of_a),
        ],
        Observation=[
            *(observation(f"hr{name}", name, "8867-4", 70) for name in "ABC"),
            observation("bp", "A", "85354-9", component=pressures),
            observation("k", "A", value=6.8, issued="2025-03-02T07:00:00Z", **potassium),
        ],
        Condition=[
            {
                "subject": reference("Patient", "A"),
                "code": coded("E11.9", "http://hl7.org/fhir/sid/icd-10-cm"),
                "recordedDate": "2024-05-01",
            }
        ],
        Medication=[{"id": "m", "code": {"text": "Dexamethasone 2 mg tablet"}}],
        MedicationAdministration=[
            {
                "status": "completed",
                "subject": reference("Patient", "A"),
                "context": reference("Encounter", "unit"),
                "medicationReference": reference("Medication", "m"),
                "effectiveDateTime": CHARTED,
                "dosage": {"dose": {"value": 6, "code": "mg"}},
            }
        ],
    )
    second = export(
        2,
        Encounter=[encounter("B"), encounter("C", status="entered-in-error")],
        Observation=[
            observation("bp", "A", "85354-9", status="entered-in-error"),
            observation(
                "k", "A", value=4.1, status="amended", issued="2025-03-02T20:00:00Z", **potassium
            ),
        ],
        Condition=[
            {"subject": reference("Patient", "A"), "verificationStatus": coded("entered-in-error")}
        ],
    )
    return site, first, second


def test_the_site_says_which_encounters_are_admissions(story):
    assert sorted(story[1]) == list("ABC")
    assert sorted(story[2]) == list("AB")


def test_the_parts_of_an_admission_give_it_their_facts(story):
    stay = story[1]["A"]
    assert of(stay, "ward", "bed", "icu", "steroid") == ["High Care", "Bed 4", 1, 1]
    assert str(stay["admitted_at"]) == "2025-03-01 06:00:00"


def test_an_amendment_counts_from_when_it_was_issued(story):
    site, first, second = story
    assert [day["A"]["potassium_latest"] for day in (first, second)] == [6.8, 4.1]
    at_noon = site.value(
        "select potassium_latest from marts.landmark_features"
        " where admission_id = 'A' and prediction_time = '2025-03-02 12:00:00'"
    )
    assert at_noon == 6.8


def test_what_a_later_version_lacks_or_retracts_is_withdrawn(story):
    _, first, second = story
    assert of(first["A"], "mean_arterial_pressure_mean", "diabetes") == [80, 1]
    assert of(second["A"], "mean_arterial_pressure_mean", "diabetes") == [None, 0]
    assert (first["B"]["icu"], second["B"]["icu"]) == (1, 0)
