{{ config(materialized='view') }}

select
    patient_id,
    stay_number,
    concept,
    specimen,
    value,
    observed_at,
    available_at,
    coalesce(superseded_at, {{ end_of_time() }}) as superseded_at
from {{ ref('stg_observations') }}
where disposition = 'used'
