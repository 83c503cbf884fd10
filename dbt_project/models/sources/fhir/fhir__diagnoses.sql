{{ keep_by_line('diagnoses') }}

{% set people = 'select patient_id from ' ~ fhir_rows_of_encounters('condition') ~ ' as touched' %}

with coded as (
    select
        conditions.patient_id,
        encounters.admission_id,
        conditions.recorded_at,
        conditions.status,
        conditions.id as _row_key,
        conditions._load_id,
        conditions._file_id,
        conditions._line,
        conditions._fault,
        coalesce(conditions.icd_10, {{ meaning_among('fhir', 'conditions.labels', ['U07.1']) }}) as code
    from {{ fhir_rows('condition', {'patient_id': people}) }} as conditions
    left join {{ ref('fhir_encounters') }} as encounters on conditions.encounter_id = encounters.id
),

judged as (
    select
        *,
        case
            when {{ status_of('diagnosis', 'coded.status') }} != 'stands' then 'not_confirmed'
            when admission_id is null and recorded_at is null then 'no_admission'
        end as _unused
    from coded
)

{{ first_recordings('judged', people) }}
