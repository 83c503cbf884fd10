{{ replace_scope(indexes=[{'columns': ['feed', 'first_at']}, {'columns': ['feed', 'last_at']}]) }}

with events as (
    select
        patient_id,
        concept as feed,
        observed_at as happened_at,
        available_at
    from {{ ref('int_observations') }}

    {% for table, time in [('diagnoses', 'known_at'), ('interventions', 'started_at')] %}
        union all
        select patient_id, '{{ table }}', {{ time }}, {{ time }}
        from {{ ref('stg_' ~ table) }}
        where disposition = 'used'
    {% endfor %}

    {% for table, time in [('ward_stays', 'started_at'), ('medications', 'given_at')] %}
        union all
        select stays.patient_id, '{{ table }}', facts.{{ time }}, facts.{{ time }}
        from {{ ref('stg_' ~ table) }} as facts
        inner join {{ ref('stg_stays') }} as stays on facts.admission_id = stays.admission_id
        where facts.disposition = 'used'
    {% endfor %}
)

select
    events.patient_id,
    events.feed,
    min(events.happened_at) as first_at,
    max(events.happened_at) as last_at
from events
where events.available_at <= (select clock.as_of from {{ ref('int_as_of') }} as clock)
group by events.patient_id, events.feed
