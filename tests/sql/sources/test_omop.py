"""An OMOP 5.3 site through three runs, with a vocabulary that arrives for the last.

People 1 to 8 have their rows edited, 21 to 31 have unusual stays, and 41 to 49 unusual words.
"""

import pytest

from tests.sql.sources.omop_rows import condition, detail, measurement, visit
from tests.sql.sources.ward import ADMITTED, LEFT, Results, of

# Each visit's discharge_to_concept_id, and its outcome.
DESTINATIONS = {
    21: (44814686, "died"),
    22: (32218, "died"),
    23: (32220, None),
    24: (8536, "alive"),
    25: (999, "unknown"),
    26: (999, "died"),
}


def deliver_stays(site):
    site.deliver(
        person=[{"person_id": 27, "gender_concept_id": 8532, "year_of_birth": 1900}],
        visit_occurrence=[
            *(visit(number, LEFT, discharged_to=to) for number, (to, _) in DESTINATIONS.items()),
            visit(27),
            visit(28, concept=777),
            visit(29, "2025-03-01 00:00:00", discharged_to=8536),
            visit(30, "1900-01-01 00:00:00"),
            visit(31),
        ],
        visit_detail=[detail(27, ADMITTED, 888), detail(23, ADMITTED, 9201)],
        death=[
            {"person_id": 26, "death_date": LEFT[:10], "death_datetime": "2025-03-02 00:00:00"},
            {"person_id": 31, "death_date": "2025-02-20"},
        ],
        measurement=[
            measurement(21, 23, 3027018, 70),
            measurement(22, 27, 3027018, 70, measurement_time="00:00"),
        ],
        procedure_occurrence=[
            {
                "procedure_occurrence_id": 21,
                "person_id": 23,
                "procedure_concept_id": 2788037,
                "procedure_date": LEFT[:10],
            }
        ],
    )


DEXAMETHASONE, TABLET, UNLISTED_PRODUCT = 1518254, 2000000001, 2000000002
# Each person's drug exposure, whether it is a treatment dose, and why it is set aside.
OMOP_DOSES = {
    41: ({"drug_concept_id": TABLET, "quantity": 3}, 1, None),
    42: ({"drug_concept_id": TABLET, "quantity": 2, "dose_unit_source_value": "TAB"}, 0, None),
    43: (
        {"drug_concept_id": TABLET, "quantity": 3, "dose_unit_source_value": "mg"},
        0,
        "unreadable_dose",
    ),
    44: (
        {
            "drug_concept_id": UNLISTED_PRODUCT,
            "drug_source_value": "dexamethasone",
            "dose_unit_source_value": "mg",
        },
        0,
        "unreadable_dose",
    ),
    45: ({"dose_unit_source_value": "mg"}, 1, None),
    46: ({"dose_unit_source_value": "mg", "drug_type_concept_id": 32830}, 0, None),
    47: ({"dose_unit_source_value": "mg", "drug_type_concept_id": 32833}, 0, None),
    48: ({"dose_unit_source_value": "mg", "drug_type_concept_id": 32810}, 0, "unknown_status"),
    49: ({"drug_concept_id": 1551099, "quantity": 40, "dose_unit_source_value": "mg"}, 1, None),
}


def deliver_words(site):
    results = [
        (41, 21492239, 90, 8876, {}),
        (41, 3020779, 9, 8753, {}),
        (41, 3016335, 3, 0, {}),
        (41, 3009094, None, 0, {"value_source_value": "Confused"}),
        (41, 3008223, 5, 0, {}),
        (41, 2000000003, None, 0, {}),
        (42, 1988, None, 0, {"measurement_source_value": "371825009"}),
        (42, 3020460, None, 8751, {"value_source_value": "LESS THAN 5"}),
        (
            42,
            21494983,
            None,
            0,
            {"value_as_concept_id": 77, "value_source_value": "Responds to pain"},
        ),
        (43, 4036936, None, 0, {"value_as_concept_id": 77}),
    ]
    site.deliver(
        person=[
            {"person_id": n, "gender_concept_id": 8532, "year_of_birth": 1950} for n in OMOP_DOSES
        ],
        visit_occurrence=[visit(number) for number in OMOP_DOSES],
        measurement=[
            measurement(n, *result[:4], **result[4]) for n, result in enumerate(results, 41)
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
            condition(41, "CHF", person_id=41, condition_source_concept_id=2000000004),
            condition(42, "250.00", person_id=41),
            condition(43, "44054006", person_id=42),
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


@pytest.fixture(scope="module")
def runs(sites):
    site = sites.new(input={"source": "omop"})
    deliver_stays(site)
    site.deliver(
        person=[
            {"person_id": number, "gender_concept_id": 8532, "year_of_birth": 1950}
            for number in range(1, 9)
        ],
        visit_occurrence=[
            *map(visit, (1, 2, 3)),
            visit(4, LEFT, discharged_to=4216643),
            *(visit(number, LEFT) for number in (5, 6)),
            visit(7, LEFT, concept=9202),
            visit(8),
        ],
        visit_detail=[detail(1, "2025-03-02 12:00:00", 32037)],
        death=[{"person_id": 6, "death_date": "2025-03-20"}],
        measurement=[
            *(measurement(number, number, 3027018, 70 + number) for number in (1, 2, 3, 8)),
            measurement(10, 1, 3020460, 0.5, 8840, operator_concept_id=4171756),
            measurement(11, 1, 3016723, 1, 8840, unit_source_value="umol/L"),
            measurement(12, 1, 999, 60, 8753, measurement_source_value="sodium"),
            measurement(13, 2, 888, 6, 8753),
        ],
        condition_occurrence=[
            condition(1, "I50.9", visit_occurrence_id=1),
            condition(2, "E11.9", visit_occurrence_id=1, condition_status_concept_id=32890),
            condition(3, "J45.9"),
        ],
        drug_exposure=[
            {
                "drug_exposure_id": 1,
                **dict.fromkeys(["person_id", "visit_occurrence_id"], 1),
                "drug_concept_id": 1321341,
                "route_concept_id": 4171047,
                "drug_exposure_start_date": ADMITTED[:10],
                "drug_exposure_start_datetime": ADMITTED,
                "drug_exposure_end_datetime": "2025-03-02 09:00:00",
            }
        ],
    )
    first = Results(site)
    site.deliver(
        visit_occurrence=[visit(8, concept=9202)],
        visit_detail=[detail(1, ADMITTED, 9201)],
        death=[{"person_id": 5, "death_date": LEFT[:10]}],
        measurement=[measurement(3, 1, 3027018, 91)],
        condition_occurrence=[condition(4, "J45.9", condition_start_date="2025-03-03")],
    )
    second = Results(site)
    vocabulary = {"concept_name": "Urea", "vocabulary_id": "LOINC", "concept_code": "22664-7"}
    site.deliver(concept=[{"concept_id": 888, **vocabulary}])
    deliver_words(site)
    return first, second, Results(site)


@pytest.fixture
def story(runs):
    return [run.shown for run in runs]


@pytest.fixture
def stays(runs):
    return runs[0]


@pytest.fixture
def words(runs):
    return runs[2]


def test_visits_and_deaths(story):
    first, second, _ = story
    outcomes = {name: row["outcome"] for name, row in first.items() if int(name) < 20}
    assert outcomes == dict.fromkeys("1238") | {"4": "died", "5": "alive", "6": "alive"}
    assert second["5"]["outcome"] == "died"
    assert "8" not in second
    assert first["1"]["age"] == 74


def test_standard_concepts_and_units_outrank_source_values(story):
    values = of(story[0]["1"], "crp_latest", "creatinine_latest", "sodium_latest")
    assert values == [5, 88.42, None]


def test_a_diagnosis_coded_for_the_stay_is_not_known_during_it(story):
    for day in story:
        assert of(day["1"], "heart_disease", "diabetes", "asthma") == [0, 1, 1]


def test_an_infusion_lasts_to_its_end(story):
    assert story[0]["1"]["cardiovascular_support"] == 1


def test_edited_rows_leave_nothing_behind(story):
    first, second, _ = story
    assert (first["1"]["icu"], second["1"]["icu"]) == (1, 0)
    assert [second[name]["heart_rate_mean"] for name in "13"] == [81, None]


def test_a_vocabulary_applies_to_rows_loaded_before_it(story):
    assert [day["2"]["urea_latest"] for day in story] == [None, None, 6]


def test_destinations(stays):
    for number, (_, outcome) in DESTINATIONS.items():
        assert stays.shown[str(number)]["outcome"] == outcome
    assert str(stays.shown["26"]["ended_at"]) == LEFT


def test_midnights_and_placeholders(stays):
    shown = stays.shown
    assert [shown[name]["heart_rate_mean"] for name in ("23", "27")] == [70, None]
    assert str(shown["29"]["ended_at"]) == "2025-03-02 00:00:00"
    assert (shown["30"]["ended_at"], shown["27"]["age"]) == (None, None)


def test_concepts_that_are_known_or_not(stays):
    assert {name: why for name, why in stays.rejections().items() if int(name) > 20} == {
        "28": {"unknown_encounter_class": "concept:777"},
        "31": {"admitted_after_death": None},
    }
    assert stays.shown["23"]["invasive_ventilation"] == 1
    assert [name for name in stays.doubts if int(name) > 20] == ["27"]


def test_results(words):
    parts = {"gcs_eye": 3, "gcs_verbal": 4, "gcs_motor": 5}
    assert words.stored(41) == {
        "systolic_bp": 90,
        "urea": 9,
        "gcs": 12,
        "oxygen_device": 0,
        **parts,
    }
    assert words.stored(42) == {"oxygen_device": 0.5, "crp": 5, "alertness": 4}


def test_an_omop_answer_that_is_not_known_is_not_an_empty_one(words):
    assert words.rejected(43)["unknown_level"] == "concept 77"


@pytest.mark.parametrize("number", OMOP_DOSES)
def test_doses(words, number):
    _, is_treatment, reason = OMOP_DOSES[number]
    assert words.shown[str(number)]["steroid"] == is_treatment
    assert words.rejected(number).keys() - {"unknown_level"} == {reason} - {None}


def test_conditions_are_icd_9_or_unknown_and_never_absent(words):
    assert of(words.shown["41"], "heart_disease", "diabetes", "asthma") == [1, 1, 0]
    assert of(words.shown["42"], "heart_disease", "diabetes", "asthma") == [None] * 3
