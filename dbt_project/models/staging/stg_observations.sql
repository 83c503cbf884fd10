{{ config(materialized='view') }}

{% set shared = [
    'patient_id', 'stay_number', 'code', 'concept', 'specimen', 'value', 'observed_at',
    'available_at', 'is_reported', '_file_id', '_line', 'disposition', 'reason',
] %}

-- An outer join, because DuckDB would make NOT EXISTS gather every distinct hash first.
select
    readings.{{ shared | join(', readings.') }},
    cast(null as timestamp) as superseded_at
from {{ ref('stg_observation_readings') }} as readings
left join {{ ref('stg_observation_revisions') }} as revised on readings.key_hash = revised.key_hash
where revised.key_hash is null and not readings.is_borrowed

union all

select
    {{ shared | join(', ') }},
    superseded_at
from {{ ref('stg_observation_revisions') }}
where not is_borrowed
