-- `matters_until` keeps a patient in the scope of later runs.
with events as (
    select
        patient_id,
        max(available_at) as matters_until
    from {{ ref('stg_observations') }}
    group by patient_id

    union all

    select
        patient_id,
        -- The horizons of the stay's last landmarks close after it has ended.
        {{ least_of(["ended_at + interval '48' hour", end_of_time()]) }} as matters_until
    from {{ ref('stg_stays') }}

    union all

    select
        coalesce(person_id, '') as patient_id,
        {{ greatest_of(['admitted_at', 'ended_at', 'may_be_open_until']) }} as matters_until
    from {{ ref('stg_admissions') }}
    where disposition = 'rejected' and is_last_version

    {% for table, time in [('diagnoses', 'recorded_at'), ('interventions', 'started_at')] %}
        union all

        select
            patient_id,
            {{ time }} as matters_until
        from {{ ref('stg_' ~ table) }}
    {% endfor %}

    {% for table, time in [('ward_stays', 'started_at'), ('medications', 'given_at')] %}
        union all

        select
            stays.patient_id,
            facts.{{ time }} as matters_until
        from {{ ref('stg_' ~ table) }} as facts
        inner join {{ ref('stg_stays') }} as stays on facts.admission_id = stays.admission_id
    {% endfor %}
)

select
    patient_id,
    max(matters_until) as busy_until
from events
group by patient_id
