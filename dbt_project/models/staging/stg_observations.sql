{{ config(materialized='view') }}

{% set shared = 'patient_id, stay_number, code, concept, specimen, value, observed_at, available_at,
    is_reported, _file_id, _line, disposition, reason' %}

select
    {{ shared }},
    cast(null as timestamp) as superseded_at
from {{ ref('stg_observation_readings') }} as readings
where
    not is_borrowed
    and not exists (
        select 1 from {{ ref('stg_observation_revisions') }} as revised
        where revised.key_hash = readings.key_hash
    )

union all

select
    {{ shared }},
    superseded_at
from {{ ref('stg_observation_revisions') }}
where not is_borrowed
