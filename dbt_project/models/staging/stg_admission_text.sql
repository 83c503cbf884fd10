{{ config(materialized='ephemeral') }}

with written as (
    select
        admission_id,
        hospital,
        _load_id,
        _file_id,
        _line,
        _unused,
        -- A source marks a visit of an unknown kind so, and puts the kind in `status`.
        nullif(_fault, 'unknown_encounter_class') as _fault,
        coalesce(_fault = 'unknown_encounter_class', false) as has_unknown_class,
        nullif(patient_id, '') as patient_id,
        admitted_at as admitted_text,
        {{ unless_placeholder('discharged_at') }} as leaving_text,
        case when not {{ is_placeholder_time('died_at') }} then {{ date_if_midnight('died_at') }} end as died_text,
        {{ read_time('expected_discharge_at') }} as expected_discharge_at,
        outcome as outcome_text,
        admission_type as admission_type_text,
        specialty as specialty_text,
        status as status_text,
        lower({{ half_width('age') }}) as age_text,
        {{ outcome_in('source.outcome') }} as outcome_word,
        {{ meaning_of('admission_type', 'source.admission_type') }} as admission_type_word,
        {{ meaning_of('specialty', 'source.specialty') }} as specialty,
        {{ status_of('admission', 'source.status') }} as status
    from {{ contract_table('admissions') }} as source
    where {{ in_scope('admission_id', 'admission') }}
    {{ computed_once() }}
),

ending as (
    select
        *,
        nullif(admission_type_word, 'not_stated') as admission_type,
        nullif(outcome_word, 'in_hospital') as stated_outcome,
        coalesce(outcome_word = 'in_hospital', false) as is_still_patient,
        case when coalesce(outcome_word, '') != 'in_hospital' then leaving_text end as discharged_text,
        -- FHIR can give a death a month, a year or no date.
        case
            when {{ matches('died_text', '^[0-9]{4}(-[0-9]{2})?$') }}
                then substr(died_text || '-01-01', 1, 10)
        end as period_text
    from written
    {{ computed_once() }}
)

select
    *,
    {{ read_time('admitted_text') }} as admitted_at,
    {{ read_time('discharged_text') }} as discharged_at,
    {{ read_time('died_text') }} as died_at,
    {{ read_time('period_text') }} as death_period_from,
    {{ read_time('period_text') }}
    + case when length(died_text) = 4 then 366 else 31 end * interval '1' day as death_period_until,
    coalesce(died_text = 'undated' or {{ read_time('period_text') }} is not null, false) as is_death_vague,
    {{ age_in_years('age_text') }} as age,
    {{ is_age_range('age_text') }} as is_age_range,
    coalesce(status in ('withdrawn', 'not_done', 'planned'), false) as is_cancelled
from ending
{{ computed_once() }}
