"""The input contract: the tables that staging reads, which every source must produce.

The native source delivers them as they stand. The mapping and dbt take their columns from here.
"""

from typing import Any

from orchestration.ingest.input_table import InputTable, names

_NUMBERS = ("age", "value", "dose", "beds")


def _table(name: str, required: str, optional: str, key: str, **rest: Any) -> InputTable:
    """Describe a table. Its first column is its owner, and its times end in `_at` or `_date`."""
    columns = names(f"{required} {optional}")
    return InputTable(
        name,
        required=names(required),
        optional=names(optional),
        key=names(key),
        owner=columns[0],
        absence="status" if "status" in columns else None,
        times=tuple(column for column in columns if column.endswith(("_at", "_date"))),
        numbers=tuple(column for column in columns if column in _NUMBERS),
        **rest,
    )


CONTRACT = (
    _table(
        "patients",
        required="patient_id",
        optional="birth_date sex ethnicity display_id merged_into",
        key="patient_id",
        birth_dates=names("birth_date"),
        other_ids=names("merged_into"),
        merges=(("patient_id", "merged_into"),),
    ),
    _table(
        "admissions",
        required="admission_id patient_id admitted_at",
        optional="discharged_at outcome died_at age admission_type specialty hospital"
        " expected_discharge_at status",
        key="admission_id",
        must_exist=True,
        lists_admissions=True,
        lookups=names("patient_id"),
    ),
    _table(
        "observations",
        required="patient_id code value observed_at",
        optional="admission_id unit specimen available_at observation_id status",
        key="patient_id code specimen observed_at",
        row_id="observation_id",
        result_id=names("observation_id code observed_at"),
        holds_observations=True,
        must_exist=True,
        lookups=names("observation_id"),
    ),
    _table(
        "ward_stays",
        required="admission_id ward started_at",
        optional="ended_at bed level_of_care status",
        key="admission_id started_at",
    ),
    _table(
        "diagnoses",
        required="patient_id code",
        optional="admission_id recorded_at status",
        key="patient_id admission_id code",
        lookups=names("admission_id"),
    ),
    _table(
        "medications",
        required="admission_id drug given_at",
        optional="dose unit route status",
        key="admission_id drug route given_at",
    ),
    _table(
        "interventions",
        required="patient_id kind started_at",
        optional="admission_id ended_at status",
        key="patient_id kind started_at",
        lookups=names("admission_id"),
    ),
    _table("wards", required="ward", optional="beds hospital", key="ward", counted_by="wards"),
)
