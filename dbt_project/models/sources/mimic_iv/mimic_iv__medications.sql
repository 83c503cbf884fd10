{% for part in ['doses', 'infusions'] %}
    select
        admission_id,
        drug,
        given_at,
        dose,
        unit,
        route,
        {{ 'status' if part == 'doses' else 'cast(null as varchar) as status' }},
        _load_id,
        _file_id,
        _line,
        _fault,
        _unused
    from {{ ref('mimic_iv_' ~ part) }}
    {{ 'union all' if not loop.last }}
{% endfor %}
