{{ config(
    materialized='incremental',
    incremental_strategy='append',
    unlogged=false,
    indexes=where_needed([{'columns': ['hour_number']}, {'columns': ['run_id']}])
) }}

-- Whole numbers add up to the same in any order, so many runs give exactly the sums of one.
select
    run_id,
    feed,
    hospital,
    ward,
    hour_number,
    {% for name, amount in [
        ('entries', 'case when is_rejected then 0 else 1 end'),
        ('sent', 'weight'),
        ('rejected', 'case when is_rejected then weight else 0 end'),
        ('weight', 'case when level is null then 0 else weight end'),
        ('total', 'weight * coalesce(level, 0)'),
        ('squares', 'cast(weight as bigint) * coalesce(level * level, 0)'),
    ] %}
        cast(sum(copies * {{ amount }}) as bigint) as {{ name }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ ref('patient_profile') }}
{% if is_incremental() %}
    where
        {{ is_new('run_id') }}
        and run_id > (select coalesce(max(kept.run_id), 0) from {{ this }} as kept)
{% endif %}
group by run_id, feed, hospital, ward, hour_number
