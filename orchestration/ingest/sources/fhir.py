"""The FHIR R4 resources that wardcast reads, each flattened to a table."""

import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from orchestration.core.errors import InputError
from orchestration.ingest import limits
from orchestration.ingest.input_table import InputTable, names, plain_name
from orchestration.ingest.sources.source import Source

_LINKS = ("encounter_id", "medication_id", "parent_id", "part", "result_id")
_TYPE = re.compile(rb'"resourceType"\s*:\s*"(\w+)"')


def _fhir(name: str, columns: str, **rest: Any) -> InputTable:
    own = names(columns)
    return InputTable(
        name,
        required=("id", *own),
        optional=(),
        key=("id",),
        owner="patient_id" if "patient_id" in own else "id",
        other_ids=("id",),
        raw_prefix="fhir_",
        times=tuple(column for column in own if column.endswith(("_at", "_date"))),
        patient_ids=("id" if name == "patient" else "patient_id",),
        admission_ids=("id" if name == "encounter" else "encounter_id",),
        lists_admissions=name == "encounter",
        lookups=("id", *(column for column in own if column in _LINKS)),
        **rest,
    )


_TABLES = (
    _fhir(
        "patient",
        "part birth_date gender race record_number died_at is_deceased replaced_by",
        merges=(("id", "replaced_by"), ("part", "id")),
        has_parts=True,
        must_exist=True,
    ),
    _fhir(
        "encounter",
        "part patient_id status labels priority service disposition parent_id hospital"
        " discharge_method started_at ended_at location_id location_name location_status",
        other_owners=("id",),
        counted_by="admission",
        has_parts=True,
        must_exist=True,
    ),
    _fhir("location", "name form kind labels parent_id", counted_by="wards"),
    _fhir(
        "observation",
        "part result_id patient_id encounter_id status loinc local_code label value value_code"
        " unit specimen no_value_because observed_at issued_at",
        has_parts=True,
        holds_observations=True,
        must_exist=True,
    ),
    _fhir("condition", "patient_id encounter_id status icd_10 labels recorded_at"),
    _fhir("medication", "name", counted_by=None),
    _fhir(
        "medication_administration",
        "patient_id encounter_id status name medication_id dose unit route route_code"
        " started_at ended_at",
        counted_by="admission",
    ),
    _fhir("procedure", "patient_id encounter_id status labels started_at ended_at"),
)
_BY_TYPE = {plain_name(table.name): table for table in _TABLES}


def _resource_table(path: Path, name: str) -> InputTable | None:
    """Find the table by the first resource: an export has one type in a file, of any name."""
    start = b""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with suppress(EOFError, gzip.BadGzipFile, zlib.error), opener(path, "rb") as content:
        while not start.strip() and (start := content.readline(limits.LINE_CHARACTERS)):
            pass
        if not start:
            return None
    # Resources that the first one contains are passed over. UTF-16 has a zero in every character.
    for match in _TYPE.finditer(start := start.replace(b"\0", b"")):
        bare = re.sub(rb'"(?:[^"\\]|\\.)*"', b"", start[: match.start()])
        if bare.count(b"{") - bare.count(b"}") == 1:
            return _BY_TYPE.get(match[1].decode().lower())
    if start.startswith(b"{") and start.endswith((b"}\n", b"}\r\n")):
        # Valid lines that are not resources, such as an export's log.
        return None
    raise InputError(
        f"{name} does not start with a whole FHIR resource. Wait until it has arrived, or "
        "deliver it again as NDJSON, with one resource on each line."
    )


FHIR = Source(
    "fhir",
    _TABLES,
    dbt_folder="fhir",
    keeps_rows=True,
    formats=(".ndjson",),
    table_by_content=_resource_table,
    missing_file_cure="Add a file of that resource that ends in .ndjson or .ndjson.gz",
    reads_databases=False,
    mends_ids=False,
    example_terms='"IMP"',
    wards_hold_care_levels=True,
    needs_inspection=True,
    labels_observations=True,
    visit_kinds_sql="""
        select labels as kind, count(distinct id) as stays,
            count(distinct id) filter (where id = admission_id) as admissions
        from {raw}.fhir_encounter inner join {staging}.fhir_encounters using (id)
        where part is null and took_place is not null group by kind""",
)
