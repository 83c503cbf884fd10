{{ config(materialized='ephemeral') }}

-- A Glasgow Coma Scale as a total, as its parts, or both: "14/15", "3T", "E3V4M5", "12 (E3 V4 M5)".
-- A part that cannot be tested counts 1.
{% set parts = {'eye': 'e(1?c|nt|[1-4])', 'verbal': 'v(1?t|1?nt|ett|[1-5])', 'motor': 'm([1-6]|nt)'} %}
{% set total = '^(gcs)?(<?)([0-9][0-9]?)?(t|nt)?(/15t?|/1[01]t)?$' %}

with squeezed as (
    select
        entry_number,
        -- Marks become spaces between parts, so that a total stays apart from the part before it.
        trim({{ substituted('entry', '[ ,;:+()\\[\\]_]+', ' ') }}) as entry
    from {{ ref('stg_entry_text') }}
    where concept = 'gcs' and plain_number is null
),

{% set any_part = '[ /-]*(e *=? *(1?c|nt|[1-4])|v *=? *(1?t|1?nt|ett|[1-5])|m *=? *([1-6]|nt))' %}
split as (
    select
        entry_number,
        {{ substituted('entry', '[ =]', '') }} as joined,
        {{ substituted(substituted('entry', any_part, ''), '[ =]', '') }} as rest
    from squeezed
),

found as (
    select
        entry_number,
        {% for part, pattern in parts.items() %}
            case
                when {{ matches('joined', pattern) }}
                    then {{ substituted('joined', '^.*' ~ pattern ~ '.*$', '\\1') }}
            end as {{ part }},
        {% endfor %}
        {{ try_number(substituted('rest', total, '\\3')) }} as total,
        rest like '%<%' as is_upper_bound,
        {{ matches("replace(joined, 'gcs', '')", '[tc]') }} as is_partial
    from split
    where {{ matches('rest', total) }}
    {{ computed_once() }}
),

summed as (
    select
        *,
        coalesce(eye, verbal, motor) is not null as has_parts,
        {% for part in parts %}
            case when {{ part }} is not null then coalesce({{ try_number(part) }}, 1) end {{ '+' if not loop.last }}
        {% endfor %} as parts_total
    from found
)

select
    entry_number,
    case
        -- A total may leave out the part that was not tested.
        when has_parts then case
            when coalesce(total, parts_total) in (parts_total, parts_total - {{ flag('is_partial') }})
                then parts_total
        end
        when is_upper_bound then total - 1
        when is_partial and total = 2 then 3
        when is_partial and total = 15 then 14
        else total
    end as value,
    case when is_partial then 'partial_gcs' end as remark
from summed
