{{ config(materialized='view') }}

select
    admission_id,
    patient_id,
    admitted_at,
    ended_at,
    outcome,
    age,
    is_age_range,
    admission_type,
    specialty,
    hospital,
    expected_discharge_at,
    has_unreadable_death,
    charted_from,
    stay_number
from {{ ref('stg_stay_links') }}
where set_aside_reason is null
