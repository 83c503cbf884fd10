{{ config(materialized='ephemeral') }}

-- Whether charted as a device, a flow or an FiO2, an entry may state any of the three: "RA",
-- "2 L/min", "Venturi 35%", "15L via reservoir mask". Anything left over makes it unreadable.
{% set number = '([0-9]+[.]?[0-9]*|[.][0-9]+)' %}
{% set amounts = {
    'flow': number ~ ' *(?:lpm|(?:lit(?:re|er)s?|ltrs?|l)(?: *(?:/|per) *m(?:inute|in)?)?)',
    'percent': number ~ ' *(?:%|percent)',
    'bare': number,
} %}
{% set fillers = '(?:on|via|by|at|with|oxygen|flow|@|[+])+' %}

with labelled as (
    select
        entries.entry_number,
        entries.concept,
        {{ meaning_of('oxygen_device', 'entries.entry') }} as whole_device,
        -- The last of a coding's labels is its text. O2 is spelled out, so that its 2 is no amount.
        {{ substituted(substituted(
            "entries.entry || case when entries.plain_number is null then '' else lower(entries.unit) end",
            '^.*[|]', ''
        ), '(fi)?o[2₂]', ' oxygen ') }} as rest
    from {{ ref('stg_entry_text') }} as entries
    where
        entries.concept = 'oxygen_device'
        -- No device is air, but "None" for a number is how Python writes an empty field.
        or (entries.concept in ('oxygen_flow', 'fio2') and entries.plain_number is null and entries.entry != 'none')
    {{ computed_once() }}
),

{% for name, pattern in amounts.items() %}
    {% set first = '^(|.*[^0-9.<>-])' ~ pattern ~ '(|[^0-9.].*|[.][^0-9]*)$' %}
    without_{{ name }} as (
        select
            entry_number,
            concept,
            whole_device,
            {% for earlier in (amounts | list)[:loop.index0] %}{{ earlier }},{% endfor %}
            case when {{ matches('rest', first) }} then {{ try_number(substituted('rest', first, '\\2')) }} end
                as {{ name }},
            {{ substituted('rest', first, '\\1 \\3') }} as rest
        from {{ 'labelled' if loop.first else 'without_' ~ loop.previtem[0] }}
        {{ computed_once() }}
    ),
{% endfor %}

named as (
    select
        entries.*,
        {{ meaning_of('oxygen_device', "entries.rest || '|' || entries.core") }} as device
    from (
        select
            *,
            {{ substituted(word_key('rest'), '^' ~ fillers ~ '|' ~ fillers ~ '$', '') }} as core
        from without_bare
    ) as entries
    {{ computed_once() }}
),

-- A bare number is read only where the device leaves no doubt of what it is.
completed as (
    select
        *,
        case
            when bare is null then null
            when flow is null and device in ('nasal_cannula', 'mask', 'non_rebreather') and bare <= 15 then 'flow'
            when percent is null and device in ('venturi', 'mask') and bare >= 24 then 'percent'
        end as bare_is
    from named
),

stated as (
    select
        entry_number,
        concept,
        -- "2 L oxygen" says nothing of the device, so the one that was charted before it goes on.
        case when device != 'oxygen' or coalesce(flow, percent) is null then device end as device,
        case when bare_is = 'flow' then bare else flow end as flow,
        case when bare_is = 'percent' then bare else percent end / 100 as fio2
    from completed
    where
        whole_device is null
        and (device is not null or core = '')
        and (bare is null or bare_is is not null)
        and not coalesce(device = 'air' and (flow > 0 or percent > 21), false)

    union all

    select
        entry_number,
        concept,
        whole_device as device,
        null as flow,
        null as fio2
    from labelled
    where whole_device is not null
),

readings as (
    select
        stated.entry_number,
        items.concept,
        items.concept = stated.concept as is_charted,
        case items.concept
            when 'oxygen_device' then levels.severity
            when 'oxygen_flow'
                then coalesce(stated.flow, case when stated.device = 'air' and stated.concept = 'oxygen_flow' then 0 end)
            else coalesce(stated.fio2, case when stated.device = 'air' and stated.concept = 'fio2' then 0.21 end)
        end as value
    from stated
    cross join (values ('oxygen_device'), ('oxygen_flow'), ('fio2')) as items (concept)
    left join {{ levels() }} as levels on levels.subject = 'oxygen_device' and stated.device = levels.meaning
)

select
    entry_number,
    concept,
    {{ round_half_up('value', 6) }} as value,
    row_number() over (partition by entry_number order by is_charted desc, concept) > 1 as is_implied
from readings
where value is not null
