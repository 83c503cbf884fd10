{{ keep_by_line('interventions') }}

with procedures as (
    select
        procedures.person_id as patient_id,
        admissions.admission_id,
        procedures.procedure_occurrence_id as _row_key,
        procedures._load_id,
        procedures._file_id,
        procedures._line,
        procedures._fault,
        procedures._absent,
        {{ no_text() }} as status,
        coalesce(
            {{ omop_meaning(
                'procedures.procedure_concept_id', 'procedures.procedure_source_value', intervention_kinds()
            ) }},
            {{ meaning_of(
                'intervention', omop_labels('procedures.procedure_concept_id', 'procedures.procedure_source_value')
            ) }}
        ) as kind,
        {{ omop_time('procedures.procedure') }} as started_at,
        {{ omop_time('procedures.procedure_end') }} as ended_at
    from {{ omop_rows_of_visits('procedure_occurrence') }} as procedures
    left join {{ ref('omop_visits') }} as admissions
        on procedures.visit_occurrence_id = admissions.admission_id
),

judged as (
    select
        procedures.*,
        case {{ omop_absence('procedures') }} when procedures.kind is null then 'other_procedure' end as _unused
    from procedures
)

{{ with_replaced_versions('interventions', 'judged') }}
