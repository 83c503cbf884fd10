"""An OMOP 5.3 site, with a vocabulary that arrives late."""

import pytest

from tests.sites import SiteUnderTest
from tests.sql.sources.ward import ADMITTED, CHARTED, of, run

LEFT = "2025-03-02 10:00:00"


def visit(number, end=None, concept=9201, discharged_to=0):
    return {
        "visit_occurrence_id": number,
        "person_id": number,
        "visit_concept_id": concept,
        "visit_start_date": ADMITTED[:10],
        "visit_start_datetime": ADMITTED,
        "visit_end_date": (end or CHARTED)[:10],
        "visit_end_datetime": end or CHARTED,
        "visit_type_concept_id": 32817 if end else 32220,
        "discharge_to_concept_id": discharged_to,
    }


def measurement(number, person, concept, value, unit=0, **more):
    return {
        "measurement_id": number,
        "person_id": person,
        "visit_occurrence_id": person,
        "measurement_concept_id": concept,
        "measurement_date": CHARTED[:10],
        "measurement_time": "05:00",
        "value_as_number": value,
        "unit_concept_id": unit,
        **more,
    }


def condition(number, code, **more):
    owner = {"person_id": 1, "condition_concept_id": 0, "condition_start_date": ADMITTED[:10]}
    return {"condition_occurrence_id": number, **owner, "condition_source_value": code, **more}


def detail(number, start, concept):
    return {
        "visit_detail_id": number,
        **dict.fromkeys(["person_id", "visit_occurrence_id", "care_site_id"], number),
        "visit_detail_concept_id": concept,
        "visit_detail_start_date": start[:10],
        "visit_detail_start_datetime": start,
        "visit_detail_end_date": "",
    }


@pytest.fixture(scope="module")
def story(new_warehouse, tmp_path_factory):
    site = SiteUnderTest.create(
        tmp_path_factory.mktemp("site"), new_warehouse(), input={"source": "omop"}
    )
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
    first = run(site)
    site.deliver(
        visit_occurrence=[visit(8, concept=9202)],
        visit_detail=[detail(1, ADMITTED, 9201)],
        death=[{"person_id": 5, "death_date": LEFT[:10]}],
        measurement=[measurement(3, 1, 3027018, 91)],
        condition_occurrence=[condition(4, "J45.9", condition_start_date="2025-03-03")],
    )
    second = run(site)
    vocabulary = {"concept_name": "Urea", "vocabulary_id": "LOINC", "concept_code": "22664-7"}
    site.deliver(concept=[{"concept_id": 888, **vocabulary}])
    return first, second, run(site)


def test_visits_and_deaths(story):
    first, second, _ = story
    outcomes = {name: row["outcome"] for name, row in first.items()}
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
