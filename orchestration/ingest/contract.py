"""The input contract: the tables that staging reads, which every source must produce.

The native source delivers them as they stand. The mapping and dbt take their columns from here.
"""

from orchestration.ingest.input_table import InputTable, names

CONTRACT = (
    InputTable(
        "patients",
        required=names("patient_id"),
        optional=names("birth_date sex ethnicity display_id merged_into"),
        key=names("patient_id"),
        owner="patient_id",
        times=names("birth_date"),
        birth_dates=names("birth_date"),
        other_ids=names("merged_into"),
        merges=(("patient_id", "merged_into"),),
    ),
    InputTable(
        "admissions",
        required=names("admission_id patient_id admitted_at"),
        optional=names(
            "discharged_at outcome died_at age admission_type specialty hospital"
            " expected_discharge_at status"
        ),
        key=names("admission_id"),
        owner="admission_id",
        absence="status",
        must_exist=True,
        lists_admissions=True,
        times=names("admitted_at discharged_at died_at expected_discharge_at"),
        numbers=names("age"),
        lookups=names("patient_id"),
    ),
    InputTable(
        "observations",
        required=names("patient_id code value observed_at"),
        optional=names("admission_id unit specimen available_at observation_id status"),
        key=names("patient_id code specimen observed_at"),
        owner="patient_id",
        absence="status",
        row_id="observation_id",
        result_id=names("observation_id code observed_at"),
        holds_observations=True,
        must_exist=True,
        times=names("observed_at available_at"),
        numbers=names("value"),
        lookups=names("observation_id"),
    ),
    InputTable(
        "ward_stays",
        required=names("admission_id ward started_at"),
        optional=names("ended_at bed level_of_care status"),
        key=names("admission_id started_at"),
        owner="admission_id",
        absence="status",
        times=names("started_at ended_at"),
    ),
    InputTable(
        "diagnoses",
        required=names("patient_id code"),
        optional=names("admission_id recorded_at status"),
        key=names("patient_id admission_id code"),
        owner="patient_id",
        absence="status",
        times=names("recorded_at"),
        lookups=names("admission_id"),
    ),
    InputTable(
        "medications",
        required=names("admission_id drug given_at"),
        optional=names("dose unit route status"),
        key=names("admission_id drug route given_at"),
        owner="admission_id",
        absence="status",
        times=names("given_at"),
        numbers=names("dose"),
    ),
    InputTable(
        "interventions",
        required=names("patient_id kind started_at"),
        optional=names("admission_id ended_at status"),
        key=names("patient_id kind started_at"),
        owner="patient_id",
        absence="status",
        times=names("started_at ended_at"),
        lookups=names("admission_id"),
    ),
    InputTable(
        "wards",
        required=names("ward"),
        optional=names("beds hospital"),
        key=names("ward"),
        owner="ward",
        counted_by="wards",
        numbers=names("beds"),
    ),
)
