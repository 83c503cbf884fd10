{% for part in ['laboratory', 'charted', 'emergency', 'body_size'] %}
    select
        patient_id,
        code,
        value,
        observed_at,
        admission_id,
        unit,
        {{ 'specimen' if part == 'laboratory' else 'cast(null as varchar) as specimen' }},
        available_at,
        {{ 'observation_id' if part == 'laboratory' else 'cast(null as varchar) as observation_id' }},
        cast(null as varchar) as status,
        _load_id,
        _file_id,
        _line,
        _fault,
        _unused
    from {{ ref('mimic_iv_' ~ part) }}
    {{ 'union all' if not loop.last }}
{% endfor %}
