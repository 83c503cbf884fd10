with touched as (
    {% for table in ['patients', 'observations', 'diagnoses', 'interventions'] %}
        select distinct patient_id
        from {{ contract_table(table) }} as source
        where {{ is_new() }}
        union
    {% endfor %}

    -- Both sides of an admission or a result that has moved from one patient to another.
    select coalesce(admissions.patient_id, '') as patient_id
    from {{ contract_table('admissions') }} as admissions
    inner join {{ ref('scope_changed_admissions') }} as changed
        on admissions.admission_id = changed.admission_id

    union

    select moved.patient_id
    from {{ ref('scope_moved_observations') }} as moved
    where moved.observation_id in (
        select fresh.observation_id
        from {{ contract_table('observations') }} as fresh
        where {{ is_new('fresh._load_id') }}
    )

    {% if not rebuilds_everyone() %}
        union

        select patient_id
        from {{ source('earlier_runs', 'builds') }}
        where busy_until > {{ time_variable('published_as_of') }}
    {% endif %}
)

select patient_id from touched

union

-- Ids that are or were one person's are rebuilt together.
{% set reach = namespace(ids='select patient_id from touched') %}
{% for hop in range(1 if rebuilds_everyone() else most_merges()) %}
    {% set reach.ids -%}
        select distinct other_id as patient_id from {{ ref('scope_patient_links') }} where one_id in ({{ reach.ids }})
    {%- endset %}
{% endfor %}
{{ reach.ids }}
