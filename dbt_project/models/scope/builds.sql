{% if target.type == 'trino' %}
    {# One statement: rows lost between a delete and an insert would drop inpatients from scope. #}
    {{ config(materialized='incremental', incremental_strategy='merge', unique_key='owner') }}
{% else %}
    {{ replace_scope('owner', indexes=[{'columns': ['busy_until']}, {'columns': ['run_id']}]) }}
{% endif %}

select
    owners.owner,
    owners.patient_id,
    owners.admission_id,
    events.busy_until,
    cast({{ var('run_id') }} as bigint) as run_id
from {{ ref('scope_owners') }} as owners
left join {{ ref('stg_patient_events') }} as events on owners.patient_id = events.patient_id
