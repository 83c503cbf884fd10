"""Destinations, kinds of visit, deaths and merges, as OMOP, FHIR and a mapping express them."""

import pytest

from tests.e2e.stored.loads import forget
from tests.e2e.stored.searching import traces
from tests.sites import SiteUnderTest
from tests.sql.sources.test_fhir import encounter, observation
from tests.sql.sources.test_omop import LEFT, detail, measurement, visit
from tests.sql.sources.ward import ADMITTED, CHARTED, of, run
from tests.sql.sources.writers import coded, reference, write_ndjson

NUBC = "https://www.nubc.org/CodeSystem/PatDischargeStatus"
NHS = "https://fhir.hl7.org.uk/CodeSystem/UKCore-DischargeDestinationEngland"
DISPOSITIONS = {
    "nubc-20": (coded("20", NUBC), "died"),
    "nubc-42": (coded("42", NUBC), "died"),
    "nubc-01": (coded("01", NUBC), "alive"),
    "nubc-30": (coded("30", NUBC), None),
    "nhs-79": (coded("79", NHS), "died"),
    "nhs-30": (coded("30", NHS), "alive"),
    "nhs-99": (coded("99", NHS), "unknown"),
    "bare-20": ({"coding": [{"code": "20"}]}, "died"),
    "display": ({"coding": [{"code": "Z1", "display": "Patient died on the ward"}]}, "died"),
    "local-41": ({"coding": [{"code": "41", "display": "Skilled nursing facility"}]}, "unknown"),
    "to-inpatient-care": (coded("02", NUBC) | {"text": "Inpatient"}, "alive"),
    "other": (coded("oth"), "unknown"),
    "local": (coded("Z2"), "unknown"),
    "mapped": (coded("Z3"), "alive"),
    "dead-at-the-end": (coded("Z2"), "died"),
    "dead-in-december": (coded("home"), "alive"),
    "none": (None, "alive"),
}
DESTINATIONS = {
    1: (44814686, "died"),
    2: (32218, "died"),
    3: (32220, None),
    4: (8536, "alive"),
    5: (999, "unknown"),
    6: (999, "died"),
}


def new_site(source, new_warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    return SiteUnderTest.create(folder, new_warehouse(), input={"source": source})


def rejections(site):
    rows = site.rows("select owner, reason, word from marts.rejected_rows")
    return {row["owner"].partition(":")[2]: (row["reason"], row["word"]) for row in rows}


def finished(name, disposition, patient=None, start=ADMITTED, end=LEFT, **more):
    return encounter(
        name,
        patient,
        status="finished",
        period={"start": start, "end": end},
        hospitalization={"dischargeDisposition": disposition},
        **more,
    )


def linked(name, kind, other):
    return {"id": name, "link": [{"type": kind, "other": reference("Patient", other)}]}


@pytest.fixture(scope="module")
def fhir(new_warehouse, tmp_path_factory):
    site = new_site("fhir", new_warehouse, tmp_path_factory)
    (site.folder / "words.csv").write_text("subject,word,meaning\noutcome,Z3,alive\n")
    method = {
        "url": "https://fhir.hl7.org.uk/StructureDefinition/Extension-UKCore-DischargeMethod",
        "valueCodeableConcept": coded(
            "4", "https://fhir.hl7.org.uk/CodeSystem/UKCore-DischargeMethodEngland"
        ),
    }
    resources = {
        "Patient": [
            {"id": "dead-at-the-end", "deceasedDateTime": LEFT[:10]},
            {"id": "dead-in-december", "deceasedDateTime": "2026-12"},
            {"id": "undated", "deceasedBoolean": True},
            {"id": "outer", "deceasedDateTime": "2025-03-02T08:00:00Z"},
            linked("Qz7old", "replaced-by", "Qz7new"),
            linked("Qz7new", "replaces", "Qz7older"),
        ],
        "Location": [{"id": "hdu", "name": "Cedar", "type": [coded("L2")]}],
        "Encounter": [
            *(finished(name, disposition) for name, (disposition, _) in DISPOSITIONS.items()),
            finished("method", None, extension=[method]),
            finished("outer", coded("home")),
            finished(
                "inner", coded("exp"), "outer", "2025-03-02T01:00:00Z", "2025-03-02T08:00:00Z"
            ),
            encounter("undated"),
            encounter("planned", status="planned"),
            encounter("odd-status", status="limbo"),
            encounter("odd-class", **{"class": {"code": "ZZ"}}),
            encounter("clinic", **{"class": {"code": "AMB"}}),
            encounter("acute-clinic", **{"class": {"code": "AMB"}, "type": [{"text": "Acute"}]}),
            encounter("Qz7stay", "Qz7old", place="hdu"),
        ],
        "Observation": [
            observation(name, name, "8867-4", pulse, at=f"2025-03-03T0{hour}:00:00Z")
            for name, pulse, hour in [("Qz7old", 60, 1), ("Qz7older", 70, 2), ("Qz7new", 110, 3)]
        ],
    }
    for kind, of_kind in resources.items():
        write_ndjson(site.input / f"{kind}.ndjson", kind, of_kind)
    return site, run(site), rejections(site)


def test_fhir_dispositions(fhir):
    _, shown, _ = fhir
    expected = {name: outcome for name, (_, outcome) in DISPOSITIONS.items()}
    expected |= dict.fromkeys(["method", "outer", "inner"], "died")
    assert {name: shown[name]["outcome"] for name in expected} == expected


def test_fhir_encounters_that_are_not_known_to_be_in_hospital(fhir):
    _, shown, rejected = fhir
    assert rejected == {
        "undated": ("outcome_without_time", None),
        "odd-status": ("unknown_status", "limbo"),
        "odd-class": ("unknown_encounter_class", "ZZ|STAY"),
    }
    on_board = {name for name, row in shown.items() if "ward" in row}
    assert on_board == {"nubc-30", "odd-status", "odd-class", "Qz7stay"}


def test_fhir_links_make_one_person_who_is_forgotten_whole(fhir):
    site, shown, _ = fhir
    assert of(shown["Qz7stay"], "patient_id", "heart_rate_mean") == ["Qz7new", 80]
    doubts = site.value("select stay_doubts from marts.inpatients where patient_id = 'Qz7new'")
    assert doubts == "level of care not known"
    forget(site, "Qz7old")
    assert traces(site, "Qz7") == set()


@pytest.fixture(scope="module")
def omop(new_warehouse, tmp_path_factory):
    site = new_site("omop", new_warehouse, tmp_path_factory)
    site.deliver(
        person=[{"person_id": 7, "gender_concept_id": 8532, "year_of_birth": 1900}],
        visit_occurrence=[
            *(visit(number, LEFT, discharged_to=to) for number, (to, _) in DESTINATIONS.items()),
            visit(7),
            visit(8, concept=777),
            visit(9, "2025-03-01 00:00:00", discharged_to=8536),
            visit(10, "1900-01-01 00:00:00"),
            visit(11),
        ],
        visit_detail=[detail(7, ADMITTED, 888), detail(3, ADMITTED, 9201)],
        death=[
            {"person_id": 6, "death_date": LEFT[:10], "death_datetime": "2025-03-02 00:00:00"},
            {"person_id": 11, "death_date": "2025-02-20"},
        ],
        measurement=[
            measurement(1, 3, 3027018, 70),
            measurement(2, 7, 3027018, 70, measurement_time="00:00"),
        ],
        procedure_occurrence=[
            {
                "procedure_occurrence_id": 1,
                "person_id": 3,
                "procedure_concept_id": 2788037,
                "procedure_date": LEFT[:10],
            }
        ],
    )
    return site, run(site), rejections(site)


def test_omop_destinations(omop):
    _, shown, _ = omop
    for number, (_, outcome) in DESTINATIONS.items():
        assert shown[str(number)]["outcome"] == outcome
    assert str(shown["6"]["ended_at"]) == LEFT


def test_omop_midnights_and_placeholders(omop):
    _, shown, _ = omop
    assert [shown[name]["heart_rate_mean"] for name in "37"] == [70, None]
    assert str(shown["9"]["ended_at"]) == "2025-03-02 00:00:00"
    assert (shown["10"]["ended_at"], shown["7"]["age"]) == (None, None)


def test_omop_concepts_that_are_known_or_not(omop):
    site, shown, rejected = omop
    assert rejected == {
        "8": ("unknown_encounter_class", "concept:777"),
        "11": ("admitted_after_death", None),
    }
    assert shown["3"]["invasive_ventilation"] == 1
    levels = site.rows("select admission_id from marts.inpatients where stay_doubts is not null")
    assert levels == [{"admission_id": "7"}]


MAPPING = """
[[patients]]
table = "index"
patient_id = "MRN"
merged_into = "Now"

[[admissions]]
table = "stays"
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


def test_a_mapping_merges_records_and_shares_result_ids(new_warehouse, tmp_path_factory):
    site = new_site("mapped", new_warehouse, tmp_path_factory)
    (site.folder / "mapping.toml").write_text(MAPPING)
    stay = {"In": ADMITTED, "Out": "01/01/1900", "Age": "[70-80)"}
    result = {"No": 5, "When": CHARTED}
    site.deliver(
        index=[{"MRN": "Qz7old", "Now": "Qz7new"}],
        stays=[{"Visit": name, "MRN": name, **stay} for name in ("Qz7new", "ann")],
        results=[{"MRN": "ann", "Test": "gcs", "Result": 9, **result}],
    )
    site.deliver(results=[{"MRN": "Qz7old", "Test": "heart_rate", "Result": 120, **result}])
    shown = run(site)
    assert of(shown["Qz7new"], "age", "heart_rate_mean") == [75, 120]
    assert shown["ann"]["gcs_latest"] == 9
    forget(site, "Qz7new")
    assert traces(site, "Qz7") == set()
    assert run(site)["ann"]["gcs_latest"] == 9
