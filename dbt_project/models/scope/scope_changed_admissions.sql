{% for table in ['admissions', 'ward_stays', 'medications'] %}
    select admission_id
    from {{ contract_table(table) }} as source
    where {{ is_new() }}
    {{ 'union' if not loop.last }}
{% endfor %}
