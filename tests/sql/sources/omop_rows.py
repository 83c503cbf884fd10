"""Hand-made rows of OMOP 5.3."""

from tests.sql.sources.ward import ADMITTED, CHARTED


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
