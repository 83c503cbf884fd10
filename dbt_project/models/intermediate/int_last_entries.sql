{{ config(materialized='ephemeral') }}

with entries as (
    select
        stay_number,
        admitted_at as entered_at
    from {{ ref('stg_stays') }}

    {% for table, time in [('observations', 'available_at'), ('diagnoses', 'known_at'), ('interventions', 'started_at')] %}
        union all
        select
            stay_number,
            {{ time }} as entered_at
        from {{ ref('stg_' ~ table) }}
    {% endfor %}

    {% for table, time in [('ward_stays', 'started_at'), ('medications', 'given_at')] %}
        union all
        select
            links.stay_number,
            facts.{{ time }} as entered_at
        from {{ ref('stg_' ~ table) }} as facts
        inner join {{ ref('stg_stay_links') }} as links on facts.admission_id = links.admission_id
    {% endfor %}
)

select
    entries.stay_number,
    max(entries.entered_at) as last_entry_at
from entries
where
    entries.entered_at <= (select clock.as_of from {{ ref('int_as_of') }} as clock)
    and entries.stay_number in (
        select stays.stay_number from {{ ref('stg_stays') }} as stays
        inner join {{ ref('int_as_of') }} as clock on coalesce(stays.ended_at > clock.as_of, true)
    )
group by entries.stay_number
