"""The elements that wardcast takes from each FHIR resource. dbt decides what they mean."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from orchestration.ingest.seeds import seed_rows

Json = dict[str, Any]
Parts = Iterator[Json]

_LOINC = "http://loinc.org"
_SNOMED = "http://snomed.info/sct"
_UCUM = "http://unitsofmeasure.org"
_UNREAD_VALUES = ("valueRange", "valueRatio", "valueSampledData")
_ICD_9 = re.compile(r"icd-?9(?!.*proc)|2\.16\.840\.1\.113883\.6\.(103|42)$", re.IGNORECASE)
_ICD_10 = re.compile(r"icd-?10(?!-?pcs)|2\.16\.840\.1\.113883\.6\.(3|90)$", re.IGNORECASE)
# Code systems of discharges, whose numbers clash: 30 and 40 each mean two things.
_DISCHARGE_SYSTEMS = {
    "nubc": re.compile(r"nubc|v2[-/]0112|ptnt.dschrg.stus|113883\.(6\.301\.5|12\.112)$", re.I),
    "nhs_method": re.compile(r"(nhs|\.uk).*(discharge.?method|method.?of.?discharge)", re.I),
    "nhs": re.compile(r"(nhs|\.uk).*destination", re.I),
}


def _patient(resource: Json) -> Parts:
    """The patient, then each record that it replaces."""
    born = resource.get("birthDate")
    if born and len(born) < len("1950-01-01"):
        # The middle of a year or month is least far from the truth.
        born += "-07-01" if len(born) == len("1950") else "-15"
    races = [
        part.get("valueCoding", {}).get("display")
        for extension in resource.get("extension", ())
        if extension.get("url", "").endswith("us-core-race")
        for part in extension.get("extension", ())
        if part.get("url") == "ombCategory"
    ]
    numbers = [
        identifier.get("value")
        for identifier in resource.get("identifier", ())
        if "MR" in _codes(identifier.get("type"))
    ]
    links = [(link.get("type"), _id(link.get("other"))) for link in resource.get("link", ())]
    yield {
        "birth_date": born,
        "gender": resource.get("gender"),
        "race": "mixed" if len(races) > 1 else next(iter(races), None),
        "record_number": next(iter(numbers), None),
        "died_at": resource.get("deceasedDateTime"),
        "is_deceased": {True: "true", False: "false"}.get(resource.get("deceasedBoolean", "")),
        "replaced_by": next((other for kind, other in links if kind == "replaced-by"), None),
    }
    yield from ({"part": other} for kind, other in links if kind == "replaces" and other)


def _encounter(resource: Json) -> Parts:
    """The encounter, then each of its locations."""
    shared = {"patient_id": _id(resource.get("subject")), "status": resource.get("status")}
    systems = [identifier.get("system") for identifier in resource.get("identifier", ())]
    hospitalization = resource.get("hospitalization", {})
    methods = [
        extension.get("valueCodeableConcept")
        for extension in (*resource.get("extension", ()), *hospitalization.get("extension", ()))
        if "DischargeMethod" in extension.get("url", "")
    ]
    yield {
        **shared,
        **_period(resource.get("period")),
        "labels": _labels(
            {"coding": [resource.get("class", {})]}, *resource.get("type", ()), more=systems
        ),
        "priority": _labels(resource.get("priority")),
        "service": _labels(resource.get("serviceType")),
        "disposition": _discharge_labels(hospitalization.get("dischargeDisposition")),
        "discharge_method": _discharge_labels(next(iter(methods), None)),
        "parent_id": _id(resource.get("partOf")),
        "hospital": resource.get("serviceProvider", {}).get("display"),
    }
    for number, stay in enumerate(resource.get("location", ()), start=1):
        yield {
            **shared,
            **_period(stay.get("period") or resource.get("period")),
            "part": str(number),
            "location_id": _id(stay["location"]),
            "location_name": stay["location"].get("display"),
            "location_status": stay.get("status"),
        }


def _location(resource: Json) -> Parts:
    yield {
        "name": resource.get("name"),
        "form": next(iter(_codes(resource.get("physicalType"))), None),
        "kind": _labels(*resource.get("type", ())),
        "labels": _labels(*resource.get("type", ()), more=[resource["id"], resource.get("name")]),
        "parent_id": _id(resource.get("partOf")),
    }


def _observation(resource: Json) -> Parts:
    """The observation, then each of its components."""
    specimen = resource.get("specimen", {})
    kind = _labels(_contained(resource, specimen).get("type"))
    shared = {
        **_subject(resource),
        "specimen": f"{kind}|" if kind else specimen.get("display"),
        "observed_at": resource.get("effectiveDateTime")
        or resource.get("effectiveInstant")
        or resource.get("effectivePeriod", {}).get("start"),
        "issued_at": resource.get("issued"),
    }
    own = _result(resource)
    if own["value"] is None and resource.keys() & {"component", "hasMember"}:
        own["no_value_because"] = "panel"
    yield {**shared, **own, "result_id": resource["id"]}
    for component in map(_result, resource.get("component", ())):
        part = component["loinc"] or component["local_code"] or "?"
        yield {**shared, **component, "part": part, "result_id": f"{resource['id']}/{part}"}


def _result(element: Json) -> Json:
    code = element.get("code", {})
    codings = code.get("coding", ())
    loincs = [coding.get("code") for coding in codings if coding.get("system") == _LOINC]
    others = [coding.get("code") for coding in codings if coding.get("system") != _LOINC]
    snomeds = [coding.get("code") for coding in codings if coding.get("system") == _SNOMED]
    standard = loincs or [each for each in snomeds if each in _known_codes()]
    quantity, concept = element.get("valueQuantity", {}), element.get("valueCodeableConcept")
    if quantity.get("value") is not None:
        value = quantity.get("comparator", "") + quantity["value"]
    elif "valueBoolean" in element:
        value = str(element["valueBoolean"]).lower()
    else:
        value = element.get("valueInteger") or element.get("valueString") or _name(concept)
    # A range or a ratio is a value that cannot be read, which is not the same as none.
    value = value or next((name for name in _UNREAD_VALUES if name in element), None)
    return {
        "loinc": min(standard, key=lambda each: each not in _known_codes(), default=None),
        "local_code": next(iter(others), None if loincs else code.get("text")),
        "label": _name(code),
        "value": value,
        "value_code": _labels(concept),
        "unit": _unit(quantity),
        "no_value_because": "not_measured" if "dataAbsentReason" in element else None,
    }


def _condition(resource: Json) -> Parts:
    codings = resource.get("code", {}).get("coding", ())
    codes = [
        mark + each["code"]
        for mark, system in (("", _ICD_10), ("ICD9:", _ICD_9))
        for each in codings
        if "code" in each and system.search(each.get("system", ""))
    ]
    yield {
        **_subject(resource),
        "status": next(iter(_codes(resource.get("verificationStatus"))), None),
        "icd_10": next(iter(codes), None),
        "labels": _labels(resource.get("code")),
        "recorded_at": resource.get("recordedDate"),
    }


def _medication(resource: Json) -> Parts:
    yield {"name": _name(resource.get("code"))}


def _medication_administration(resource: Json) -> Parts:
    reference, dosage = resource.get("medicationReference", {}), resource.get("dosage", {})
    product = _contained(resource, reference).get("code")
    dose = dosage.get("dose", {})
    yield {
        **_subject(resource),
        **_period(resource.get("effectivePeriod") or {"start": resource.get("effectiveDateTime")}),
        "name": _name(resource.get("medicationCodeableConcept") or product)
        or reference.get("display"),
        "medication_id": _id(reference),
        "dose": dose.get("value"),
        "unit": _unit(dose),
        "route": _name(dosage.get("route")),
        "route_code": next(iter(_codes(dosage.get("route"))), None),
    }


def _procedure(resource: Json) -> Parts:
    moment = resource.get("performedDateTime")
    ended = None if resource.get("status") == "in-progress" else moment
    yield {
        **_subject(resource),
        **_period(resource.get("performedPeriod") or {"start": moment, "end": ended}),
        "labels": _labels(resource.get("code")),
    }


def _subject(resource: Json) -> Json:
    return {
        "patient_id": _id(resource.get("subject")),
        "encounter_id": _id(resource.get("encounter") or resource.get("context")),
        "status": resource.get("status"),
    }


def _period(period: Json | None) -> Json:
    return {"started_at": period.get("start"), "ended_at": period.get("end")} if period else {}


def _id(reference: Json | None) -> str | None:
    """Take the id from `Patient/7`, a whole or versioned URL, or `urn:uuid:7`."""
    target = (reference or {}).get("reference", "").partition("/_history/")[0]
    return target.rpartition("/")[2].removeprefix("urn:uuid:") or None


def _contained(resource: Json, reference: Json) -> Json:
    contained = {f"#{each.get('id')}": each for each in resource.get("contained", ())}
    return contained.get(reference.get("reference", ""), {})


def _unit(quantity: Json) -> str | None:
    """The UCUM code, or else the unit in words. Another system's code means nothing here."""
    code, words = quantity.get("code"), quantity.get("unit")
    return (code or words) if quantity.get("system", _UCUM) == _UCUM else (words or code)


def _codes(concept: Json | None) -> list[str]:
    return [coding["code"] for coding in (concept or {}).get("coding", ()) if "code" in coding]


def _name(concept: Json | None) -> str | None:
    if not concept:
        return None
    displays = [coding.get("display") for coding in concept.get("coding", ())]
    return next(filter(None, [concept.get("text"), *displays, *_codes(concept)]), None)


def _labels(*concepts: Json | None, more: list[str | None] | None = None) -> str | None:
    """Every code, display and text by which the element may be known, between bars."""
    labels = [
        label
        for each in filter(None, concepts)
        for label in (
            *_codes(each),
            *(coding.get("display") for coding in each.get("coding", ())),
            each.get("text"),
        )
    ]
    return "|".join(dict.fromkeys(filter(None, [*labels, *(more or ())]))) or None


def _discharge_labels(concept: Json | None) -> str | None:
    """The labels, and each standard code again with its system, as `nubc:20`."""
    qualified: list[str | None] = [
        f"{name}:{coding.get('code')}"
        for coding in (concept or {}).get("coding", ())
        for name, system in _DISCHARGE_SYSTEMS.items()
        if system.search(coding.get("system", ""))
    ]
    return _labels(concept, more=qualified)


@cache
def _known_codes() -> frozenset[str]:
    return frozenset(row["code"] for row in (*seed_rows("loinc_codes"), *seed_rows("snomed_codes")))


FLATTEN: dict[str, Callable[[Json], Parts]] = {
    "patient": _patient,
    "encounter": _encounter,
    "location": _location,
    "observation": _observation,
    "condition": _condition,
    "medication": _medication,
    "medication_administration": _medication_administration,
    "procedure": _procedure,
}
