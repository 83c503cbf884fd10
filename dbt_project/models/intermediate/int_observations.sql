{{ config(materialized='view') }}

select
    patient_id,
    stay_number,
    concept,
    specimen,
    case when disposition = 'used' then value else {{ unreadable() }} end as value,
    observed_at,
    available_at,
    coalesce(superseded_at, {{ end_of_time() }}) as superseded_at
from {{ ref('stg_observations') }}
where
    disposition = 'used'
    -- Oxygen lasts until changed, so leaving out an unreadable entry would prolong the one before.
    or (
        disposition = 'rejected' and concept in ('oxygen_device', 'oxygen_flow', 'fio2')
        and stay_number is not null and reason not in ('missing_value', 'unreadable_time', 'future_time')
    )
