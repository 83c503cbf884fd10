"""The standards' own words and codes, through the sources that have their own ways to say them."""

import pytest

from orchestration.warehouse import connect
from tests.sites import SiteUnderTest
from tests.sql.sources.test_fhir import LOINC, encounter
from tests.sql.sources.test_omop import condition, measurement, visit
from tests.sql.sources.ward import CHARTED, of, run
from tests.sql.sources.writers import coded, reference, write_ndjson

SNOMED = "http://snomed.info/sct"


class Outcome:
    """What a run made of each patient."""

    def __init__(self, site):
        self.shown = run(site)
        self._rejected = site.rows("select * from marts.rejected_rows")
        with connect(site.site) as warehouse:
            self._stored = warehouse.execute(
                "select * from {staging}.stg_observations where disposition = 'used'"
            )

    def stored(self, patient):
        rows = [row for row in self._stored if row["patient_id"] == str(patient)]
        return {row["concept"]: row["value"] for row in rows}

    def rejected(self, owner):
        rows = [row for row in self._rejected if row["owner"].partition(":")[2] == str(owner)]
        return {row["reason"]: row["word"] for row in rows}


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


@pytest.fixture(scope="module")
def fhir(new_warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site = SiteUnderTest.create(folder, new_warehouse(), input={"source": "fhir"})
    (folder / "words.csv").write_text("subject,word,meaning\nstatus,freigegeben,stands\n")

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
    for kind, resources in {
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
    }.items():
        write_ndjson(site.input / f"{kind}.ndjson", kind, resources)
    return Outcome(site)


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


DEXAMETHASONE, TABLET, UNLISTED_PRODUCT = 1518254, 2000000001, 2000000002
# Each person's drug exposure, whether it is a treatment dose, and why it is set aside.
OMOP_DOSES = {
    1: ({"drug_concept_id": TABLET, "quantity": 3}, 1, None),
    2: ({"drug_concept_id": TABLET, "quantity": 2, "dose_unit_source_value": "TAB"}, 0, None),
    3: (
        {"drug_concept_id": TABLET, "quantity": 3, "dose_unit_source_value": "mg"},
        0,
        "unreadable_dose",
    ),
    4: (
        {
            "drug_concept_id": UNLISTED_PRODUCT,
            "drug_source_value": "dexamethasone",
            "dose_unit_source_value": "mg",
        },
        0,
        "unreadable_dose",
    ),
    5: ({"dose_unit_source_value": "mg"}, 1, None),
    6: ({"dose_unit_source_value": "mg", "drug_type_concept_id": 32830}, 0, None),
    7: ({"dose_unit_source_value": "mg", "drug_type_concept_id": 32833}, 0, None),
    8: ({"dose_unit_source_value": "mg", "drug_type_concept_id": 32810}, 0, "unknown_status"),
    9: ({"drug_concept_id": 1551099, "quantity": 40, "dose_unit_source_value": "mg"}, 1, None),
}


@pytest.fixture(scope="module")
def omop(new_warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site = SiteUnderTest.create(folder, new_warehouse(), input={"source": "omop"})
    results = [
        (1, 21492239, 90, 8876, {}),
        (1, 3020779, 9, 8753, {}),
        (1, 3016335, 3, 0, {}),
        (1, 3009094, None, 0, {"value_source_value": "Confused"}),
        (1, 3008223, 5, 0, {}),
        (1, 2000000003, None, 0, {}),
        (2, 1988, None, 0, {"measurement_source_value": "371825009"}),
        (2, 3020460, None, 8751, {"value_source_value": "LESS THAN 5"}),
        (
            2,
            21494983,
            None,
            0,
            {"value_as_concept_id": 77, "value_source_value": "Responds to pain"},
        ),
        (3, 4036936, None, 0, {"value_as_concept_id": 77}),
    ]
    site.deliver(
        person=[
            {"person_id": n, "gender_concept_id": 8532, "year_of_birth": 1950} for n in OMOP_DOSES
        ],
        visit_occurrence=[visit(number) for number in OMOP_DOSES],
        measurement=[
            measurement(n, *result[:4], **result[4]) for n, result in enumerate(results, 1)
        ],
        concept=[
            dict(
                zip(
                    ("concept_id", "concept_name", "vocabulary_id", "concept_code"),
                    row,
                    strict=True,
                )
            )
            for row in [
                (TABLET, "dexamethasone 2 MG Oral Tablet", "RxNorm", "1"),
                (2000000003, "Breathing room air", "SNOMED", "722742002"),
                (2000000004, "Congestive heart failure", "ICD9CM", "428.0"),
            ]
        ],
        condition_occurrence=[
            condition(1, "CHF", condition_source_concept_id=2000000004),
            condition(2, "250.00"),
            condition(3, "44054006", person_id=2),
        ],
        drug_exposure=[
            {
                **dict.fromkeys(["drug_exposure_id", "person_id", "visit_occurrence_id"], number),
                "drug_exposure_start_date": "2025-03-02",
                "drug_concept_id": DEXAMETHASONE,
                "drug_type_concept_id": 32818,
                "quantity": 6,
                **exposure,
            }
            for number, (exposure, _, _) in OMOP_DOSES.items()
        ],
    )
    return Outcome(site)


def test_omop_results(omop):
    parts = {"gcs_eye": 3, "gcs_verbal": 4, "gcs_motor": 5}
    assert omop.stored(1) == {"systolic_bp": 90, "urea": 9, "gcs": 12, "oxygen_device": 0, **parts}
    assert omop.stored(2) == {"oxygen_device": 0.5, "crp": 5, "alertness": 4}


def test_an_omop_answer_that_is_not_known_is_not_an_empty_one(omop):
    assert omop.rejected(3)["unknown_level"] == "concept 77"


@pytest.mark.parametrize("number", OMOP_DOSES)
def test_omop_doses(omop, number):
    _, is_treatment, reason = OMOP_DOSES[number]
    assert omop.shown[str(number)]["steroid"] == is_treatment
    assert omop.rejected(number).keys() - {"unknown_level"} == {reason} - {None}


def test_omop_conditions_are_icd_9_or_unknown_and_never_absent(omop):
    assert of(omop.shown["1"], "heart_disease", "diabetes", "asthma") == [1, 1, 0]
    assert of(omop.shown["2"], "heart_disease", "diabetes", "asthma") == [None] * 3
