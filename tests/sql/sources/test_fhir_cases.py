"""FHIR's own ways to state results, conditions, doses, outcomes and merges, all in one run."""

import pytest

from tests.e2e.stored.loads import forget
from tests.e2e.stored.searching import traces
from tests.sql.sources.fhir_resources import LOINC, encounter, observation
from tests.sql.sources.ward import ADMITTED, CHARTED, LEFT, Results, of
from tests.sql.sources.writers import coded, reference, write_ndjson

SNOMED = "http://snomed.info/sct"


def coding(code, display, system=SNOMED):
    return {"coding": [{"system": system, "code": code, "display": display}]}


def amount(value, unit):
    return {"valueQuantity": {"value": value, "code": unit}}


def answer(*arguments):
    return {"valueCodeableConcept": coding(*arguments)}


def sodium(**more):
    return {"code": coded("2951-2", LOINC), **amount(140, "mmol/L"), **more}


ACVPU, ON_OXYGEN = coded("1104441000000107", SNOMED), coded("371825009", SNOMED)
SODIUM = {"sodium": 140}
# Each patient's Observation, what is stored from it, and why it is set aside.
FHIR_RESULTS = {
    "serum": (sodium(specimen={"display": "Serum Specimen Example"}), SODIUM, {}),
    "accession": (sodium(specimen={"display": "LAB 25-MAR-00123A"}), SODIUM, {}),
    "urine": (sodium(specimen={"display": "Urine-00123"}), {}, {}),
    "csf": (sodium(specimen={"display": "CSF-1"}), {}, {}),
    "coded-urine": (
        sodium(
            specimen={"reference": "#s"},
            contained=[{"resourceType": "Specimen", "id": "s", "type": coded("122575003", SNOMED)}],
        ),
        {},
        {},
    ),
    "contained-urine": (
        sodium(
            specimen={"reference": "#s"},
            contained=[{"resourceType": "Specimen", "id": "s", "type": coding("1", "Urine")}],
        ),
        {},
        {},
    ),
    "odd-specimen": (sodium(specimen={"display": "Zzyzx"}), {}, {"unknown_specimen": "Zzyzx"}),
    "odd-status": (sodium(status="queried"), {}, {"unknown_status": "queried"}),
    "mapped-status": (sodium(status="freigegeben"), SODIUM, {}),
    "deleted": (sodium(status="deleted"), {}, {}),
    "coded-unit": (
        sodium(valueQuantity={"value": 140, "unit": "mmol/L", "system": SNOMED, "code": "1"}),
        SODIUM,
        {},
    ),
    "flagged": ({"code": coded("2951-2", LOINC), "valueString": "152 H"}, {"sodium": 152}, {}),
    "by-code": ({"code": ACVPU, **answer("300202002", "Reagerer")}, {"alertness": 3}, {}),
    "by-display": ({"code": ACVPU, **answer("x9", "Acute confusion", "x")}, {"alertness": 2}, {}),
    "painful": (
        {"code": coded("67775-7", LOINC), **answer("LA17107-6", "Painful", LOINC)},
        {"alertness": 4},
        {},
    ),
    "named": (
        {"code": coding("x1", "Heart rate", "x"), **amount(80, "/min")},
        {"heart_rate": 80},
        {},
    ),
    "second-coding": (
        {
            "code": {"coding": [{"code": "x2"}, {"system": SNOMED, "code": "86290005"}]},
            **amount(30, "{breaths}/min"),
        },
        {"respiratory_rate": 30},
        {},
    ),
    "air": ({"code": coded("722742002", SNOMED)}, {"oxygen_device": 0}, {}),
    "oxygen": ({"code": ON_OXYGEN}, {"oxygen_device": 0.5}, {}),
    "two-litres": ({"code": ON_OXYGEN, **amount(2, "L/min")}, {"oxygen_flow": 2}, {}),
    "component": (
        {"code": ON_OXYGEN, "component": [{"code": coded("427081008"), **amount(4, "L/min")}]},
        {"oxygen_device": 0.5, "oxygen_flow": 4},
        {},
    ),
    "range": (
        {"code": coded("3151-8", LOINC), "valueRange": {"low": {"value": 2}}},
        {},
        {"not_a_number": "valueRange"},
    ),
    "gcs": (
        {
            "code": coded("9269-2", LOINC),
            "component": [
                {"code": coded(part, LOINC), "valueCodeableConcept": coded(said, LOINC)}
                for part, said in [
                    ("9267-6", "LA6555-2"),
                    ("9270-0", "LA6560-2"),
                    ("9268-4", "LA6566-9"),
                ]
            ],
        },
        {"gcs_eye": 3, "gcs_verbal": 4, "gcs_motor": 5, "gcs": 12},
        {},
    ),
}


def results():
    def about(name, **more):
        return {"subject": reference("Patient", name), "status": "final", **more}

    def given(name, status, dosage):
        return about(
            name,
            status=status,
            context=reference("Encounter", name),
            medicationCodeableConcept={"text": "Dexamethasone 2 mg tablet"},
            effectiveDateTime=CHARTED,
            dosage=dosage,
        )

    tablets = {
        "route": coded("26643006", SNOMED),
        "dose": {"value": 3, "unit": "tablet", "system": SNOMED, "code": "428673006"},
    }
    return {
        "Patient": [{"id": name, "birthDate": "1950"} for name in FHIR_RESULTS],
        "Encounter": [encounter(name) for name in FHIR_RESULTS],
        "Observation": [
            about(name, id=name, effectiveDateTime=CHARTED) | result
            for name, (result, _, _) in FHIR_RESULTS.items()
        ],
        "Condition": [
            about(name, id=name, code=code, recordedDate="2024-05-01")
            for name, code in {
                "air": coded("428.0", "http://hl7.org/fhir/sid/icd-9-cm"),
                "oxygen": coded("84114007", SNOMED),
            }.items()
        ],
        "MedicationAdministration": [
            given(name, status, tablets) | {"id": name}
            for name, status in {"air": "completed", "gcs": "not-done", "named": "due?"}.items()
        ],
    }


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


def stays():
    method = {
        "url": "https://fhir.hl7.org.uk/StructureDefinition/Extension-UKCore-DischargeMethod",
        "valueCodeableConcept": coded(
            "4", "https://fhir.hl7.org.uk/CodeSystem/UKCore-DischargeMethodEngland"
        ),
    }
    return {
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
            encounter("odd-encounter", status="limbo"),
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


@pytest.fixture(scope="module")
def site(sites):
    site = sites.new(input={"source": "fhir"})
    words = "subject,word,meaning\nstatus,freigegeben,stands\noutcome,Z3,alive\n"
    (site.folder / "words.csv").write_text(words)
    for number, resources in enumerate([results(), stays()]):
        for kind, of_kind in resources.items():
            write_ndjson(site.input / f"{number}.{kind}.ndjson", kind, of_kind)
    return site


@pytest.fixture(scope="module")
def fhir(site):
    return Results(site)


@pytest.mark.parametrize("name", FHIR_RESULTS)
def test_fhir_results(fhir, name):
    _, stored, rejected = FHIR_RESULTS[name]
    assert fhir.stored(name) == stored
    assert fhir.rejected(name) == ({"unknown_status": "due?"} if name == "named" else rejected)


def test_fhir_conditions_are_icd_9_or_unknown_and_never_absent(fhir):
    assert of(fhir.shown["air"], "heart_disease", "diabetes") == [1, 0]
    assert of(fhir.shown["oxygen"], "heart_disease", "diabetes") == [None, None]


def test_fhir_tablets_count_if_they_were_given(fhir):
    assert [fhir.shown[name]["steroid"] for name in ("air", "gcs", "named")] == [1, 0, 0]


def test_fhir_dispositions(fhir):
    expected = {name: outcome for name, (_, outcome) in DISPOSITIONS.items()}
    expected |= dict.fromkeys(["method", "outer", "inner"], "died")
    assert {name: fhir.shown[name]["outcome"] for name in expected} == expected


def test_fhir_encounters_that_are_not_known_to_be_in_hospital(fhir):
    assert {name: why for name, why in fhir.rejections().items() if name not in FHIR_RESULTS} == {
        "undated": {"outcome_without_time": None},
        "odd-encounter": {"unknown_status": "limbo"},
        "odd-class": {"unknown_encounter_class": "ZZ|STAY"},
    }
    on_board = {name for name, row in fhir.shown.items() if "ward" in row}
    assert on_board == {"nubc-30", "odd-encounter", "odd-class", "Qz7stay", *FHIR_RESULTS}


def test_fhir_links_make_one_person_who_is_forgotten_whole(site, fhir):
    assert of(fhir.shown["Qz7stay"], "patient_id", "heart_rate_mean") == ["Qz7new", 80]
    assert fhir.doubts["Qz7stay"] == "level of care not known"
    forget(site, "Qz7old")
    assert traces(site, "Qz7") == set()
