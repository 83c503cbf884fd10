"""Hand-made FHIR resources."""

from tests.sql.sources.ward import ADMITTED, CHARTED
from tests.sql.sources.writers import coded, reference

LOINC = "http://loinc.org"


def encounter(name, patient=None, kind="STAY", start=ADMITTED, place=None, **more):
    return {
        "id": name,
        "subject": reference("Patient", patient or name),
        "class": {"code": "IMP"},
        "type": [coded(kind)],
        "status": "in-progress",
        "period": {"start": start},
        "location": place and [{"location": reference("Location", place)}],
        **more,
    }


def observation(name, patient, code, value=None, at=CHARTED, status="final", **more):
    return {
        "id": name,
        "status": status,
        "subject": reference("Patient", patient),
        "code": coded(code, LOINC),
        "effectiveDateTime": at,
        "valueQuantity": {"value": value},
        **more,
    }
