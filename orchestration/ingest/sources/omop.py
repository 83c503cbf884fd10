"""The tables of the OMOP Common Data Model, 5.3 and 5.4, that wardcast reads."""

import re
from typing import Any

from orchestration.ingest.input_table import ABSENT, InputTable, names
from orchestration.ingest.sources.source import Source

_INTEGER = re.compile(r"(?<!vocabulary)_id$|_of_birth$")


def _omop(name: str, required: str, optional: str, **rest: Any) -> InputTable:
    """Describe a table, keyed by its first column. The other roles follow from OMOP's names."""
    columns = names(f"{required} {optional}")
    settings: dict[str, Any] = {
        "owner": "person_id" if "person_id" in columns else columns[0],
        "lookups": tuple(each for each in columns if each in (columns[0], "visit_occurrence_id")),
        "absence": ABSENT,
    }
    return InputTable(
        name,
        required=names(required),
        optional=names(optional),
        key=columns[:1],
        raw_prefix="omop_",
        times=tuple(each for each in columns if each.endswith(("_date", "_datetime", "_at"))),
        numbers=tuple(each for each in columns if each in ("value_as_number", "quantity")),
        integers=tuple(each for each in columns if _INTEGER.search(each)),
        codes=(f"{name}_source_value",),
        patient_ids=("person_id",),
        admission_ids=("visit_occurrence_id",),
        lists_admissions=name == "visit_occurrence",
        **(settings | rest),
    )


_RESULT = (
    "visit_occurrence_id value_as_number value_as_concept_id value_source_value unit_concept_id"
    " unit_source_value available_at specimen"
)

_TABLES = (
    _omop(
        "person",
        "person_id gender_concept_id year_of_birth",
        "month_of_birth day_of_birth birth_datetime race_concept_id race_source_value"
        " gender_source_value person_source_value",
        birth_dates=("birth_datetime",),
        must_exist=True,
    ),
    _omop(
        "visit_occurrence",
        "visit_occurrence_id person_id visit_concept_id visit_start_date visit_end_date",
        "visit_start_datetime visit_end_datetime visit_type_concept_id visit_source_value"
        " care_site_id admitted_from_concept_id admitting_source_concept_id"
        " discharged_to_concept_id discharge_to_concept_id discharged_to_source_value"
        " discharge_to_source_value admission_type specialty expected_discharge_at",
        other_owners=("visit_occurrence_id",),
        counted_by="admission",
        must_exist=True,
    ),
    _omop(
        "visit_detail",
        "visit_detail_id person_id visit_occurrence_id visit_detail_concept_id"
        " visit_detail_start_date visit_detail_end_date",
        "visit_detail_start_datetime visit_detail_end_datetime visit_detail_type_concept_id"
        " visit_detail_source_value care_site_id bed",
        other_owners=("visit_occurrence_id",),
        counted_by="admission",
    ),
    _omop(
        "measurement",
        "measurement_id person_id measurement_concept_id measurement_date",
        f"measurement_datetime measurement_time measurement_source_value operator_concept_id"
        f" {_RESULT}",
        clocks=("measurement_time",),
        holds_observations=True,
        must_exist=True,
    ),
    _omop(
        "observation",
        "observation_id person_id observation_concept_id observation_date",
        f"observation_datetime observation_source_value value_as_string {_RESULT}",
        namesakes=("observation_period",),
        holds_observations=True,
    ),
    _omop(
        "condition_occurrence",
        "condition_occurrence_id person_id condition_concept_id condition_start_date",
        "condition_start_datetime visit_occurrence_id condition_type_concept_id"
        " condition_status_concept_id condition_source_value condition_source_concept_id"
        " available_at",
    ),
    _omop(
        "drug_exposure",
        "drug_exposure_id person_id drug_concept_id drug_exposure_start_date visit_occurrence_id",
        "drug_exposure_start_datetime drug_exposure_end_datetime drug_type_concept_id quantity"
        " dose_unit_source_value route_concept_id route_source_value drug_source_value",
        other_owners=("visit_occurrence_id",),
        counted_by="admission",
    ),
    _omop(
        "procedure_occurrence",
        "procedure_occurrence_id person_id procedure_concept_id procedure_date",
        "procedure_datetime procedure_end_date procedure_end_datetime visit_occurrence_id"
        " procedure_source_value",
    ),
    _omop("death", "person_id death_date", "death_datetime", counted_by=None),
    _omop("care_site", "care_site_id", "care_site_name care_site_source_value", counted_by="wards"),
    _omop(
        "concept",
        "concept_id concept_name vocabulary_id concept_code",
        "",
        namesakes=tuple(
            f"concept_{other}" for other in names("ancestor class recommended relationship synonym")
        ),
        counted_by=None,
        absence=None,
    ),
)

OMOP = Source(
    "omop",
    _TABLES,
    dbt_folder="omop",
    keeps_rows=True,
    example_terms="9201, 262",
    # A number is a concept's id, and text is a source value.
    number_term_prefix="concept:",
    wards_hold_care_levels=True,
    needs_inspection=True,
    labels_observations=True,
    visit_kinds_sql="""
        select visit_concept_id as kind, count(*) as stays, count(admission_id) as admissions
        from {raw}.omop_visit_occurrence
        left join {staging}.omop_visits on id = visit_occurrence_id group by kind""",
)
