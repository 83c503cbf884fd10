{{ config(materialized='ephemeral') }}

-- A number may follow a bound, and come before its unit and a flag: "LESS THAN 5 mg/L", "152 H".
{% set bound = '(?:(?:less|greater|more) than(?: or equal to)?|below|above|under|over|[<>=≤≥ ])*' %}
{% set number = '[+-]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:e[+-]?[0-9][0-9]?)?' %}
{% set parts = '^' ~ bound ~ '(' ~ number ~ ')( *[^0-9., ].*| +10[*^e].*)?$' %}
{% set flags = 'hh?|ll?|aa?|n|hu|lu|hi|lo|high|low|normal|abnormal|crit|critical|panic' %}
{% set flagged = '((^|[ (\\[*!]+)(' ~ flags ~ ')[)\\]]?|[ (]*[*!↑↓][)]?)+$' %}

with split as (
    select
        *,
        case
            when plain_number is not null then plain_number
            when {{ matches('entry', parts) }} then {{ try_number(substituted('entry', parts, '\\1')) }}
        end as number,
        case when plain_number is null then trim({{ substituted('entry', parts, '\\2') }}) else '' end as suffix
    from {{ ref('stg_entry_text') }}
    where kind != 'coded'
    {{ computed_once() }}
),

keyed as (
    select
        *,
        case when suffix != '' then {{ unit_key('suffix') }} end as whole_key,
        case when suffix != '' then {{ unit_key(substituted('suffix', flagged, '')) }} else '' end as unflagged_key
    from split
    where number is not null
    {{ computed_once() }}
),

conversions as (
    {{ spelled_conversions() }}
),

with_unit as (
    select
        keyed.*,
        coalesce(whole.unit, unflagged.unit) as value_unit,
        coalesce(whole.addend, unflagged.addend, keyed.addend) as value_addend,
        coalesce(whole.factor, unflagged.factor, keyed.factor) as value_factor
    from keyed
    left join conversions as whole on keyed.named_concept = whole.concept and keyed.whole_key = whole.spelling
    left join conversions as unflagged
        on keyed.named_concept = unflagged.concept and keyed.unflagged_key = unflagged.spelling
)

select
    entry_number,
    concept,
    {% set canonical %}
        case
            when concept = 'ph' and coalesce(value_unit, stated_unit) = 'nmol/L'
                then case when number > 0 then 9 - log10(number) else 0 * number end
            when value_unit is null and large_factor is not null and number > highest
                then (number + large_addend) * large_factor
            else (number + value_addend) * value_factor
        end
    {% endset %}
    {{ round_half_up(canonical, 6) }} as value,
    case
        when value_unit is null then coalesce(
            problem, case when concept = 'spo2' and has_no_unit and number <= 1 then 'missing_unit' end
        )
        when not has_own_unit then null
        when problem is not null then problem
        when
            value_addend != addend or value_factor != factor or (concept = 'ph' and value_unit != stated_unit)
            then 'conflicting_units'
    end as problem
from with_unit
where value_unit is not null or unflagged_key = ''
