{{ keep_by_line('interventions') }}

with procedures as (
    select
        procedures.patient_id,
        encounters.admission_id,
        procedures.started_at,
        procedures.ended_at,
        procedures.status,
        {{ status_of('intervention', 'procedures.status') }} as progress,
        procedures.id as _row_key,
        procedures._load_id,
        procedures._file_id,
        procedures._line,
        procedures._fault,
        coalesce(
            {{ meaning_among('fhir', 'procedures.labels', intervention_kinds()) }},
            {{ meaning_of('intervention', 'procedures.labels') }}
        ) as kind
    from {{ fhir_rows_of_encounters('procedure') }} as procedures
    left join {{ ref('fhir_encounters') }} as encounters on procedures.encounter_id = encounters.id
),

judged as (
    select
        *,
        case
            when progress != 'stands' then 'did_not_take_place'
            when kind is null then 'other_procedure'
        end as _unused
    from procedures
)

{{ with_replaced_versions('interventions', 'judged') }}
