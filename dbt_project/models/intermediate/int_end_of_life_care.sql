{{ config(materialized='ephemeral') }}

select
    stay_number,
    known_at as started_at,
    coalesce(over_at, {{ end_of_time() }}) as ended_at
from {{ ref('stg_interventions') }}
where disposition = 'used' and kind = 'end_of_life_care'
