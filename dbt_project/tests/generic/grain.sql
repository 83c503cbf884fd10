{# One row per key, with no null in it. A kept table is checked only where this run rebuilt it. #}
{% test grain(model, key, kept=false) %}
    select {{ key | join(', ') }}
    from {{ model }}
    where {{ in_scope('patient_id') if kept else 'true' }}
    group by {{ key | join(', ') }}
    having count(*) > 1 or {{ key | join(' is null or ') }} is null
{% endtest %}
