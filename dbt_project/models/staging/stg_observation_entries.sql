select
    *,
    row_number() over (order by code, unit, specimen, value_text, status_text) as entry_number
from (
    select distinct
        coalesce(code, '') as code,
        coalesce(unit, '') as unit,
        coalesce(specimen, '') as specimen,
        coalesce(value, '') as value_text,
        coalesce(status, '') as status_text
    from {{ ref('stg_observation_text') }}
) as entries
