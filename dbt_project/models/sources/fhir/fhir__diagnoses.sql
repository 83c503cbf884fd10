with coded as (
    select
        conditions.patient_id,
        encounters.admission_id,
        conditions.recorded_at,
        conditions.status as verification,
        conditions.id as _row_key,
        conditions._load_id,
        conditions._file_id,
        conditions._line,
        conditions._fault,
        {{ no_text() }} as status,
        coalesce(conditions.icd_10, {{ meaning_among('fhir', 'conditions.labels', ['U07.1']) }}) as code
    from {{ stored('fhir', 'condition') }} as conditions
    left join {{ ref('fhir_encounters') }} as encounters on conditions.encounter_id = encounters.id
),

judged as (
    select
        *,
        case
            when verification in ('entered-in-error', 'refuted', 'unconfirmed', 'provisional', 'differential')
                then 'not_confirmed'
            when code is null then 'no_icd_10_code'
            when admission_id is null and recorded_at is null then 'no_admission'
        end as _unused
    from coded
)

{{ first_recordings('judged') }}
