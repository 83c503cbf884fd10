with readings as (
    -- 12 hours of anchors, and 30 minutes more for their other items.
    select {{ reading_columns() }} from ({{ observations_at_points(round_concepts(), 751) }}) as recent
    union all
    {{ index_readings(round_concepts()) }}
),

moments as (
    select
        point_id,
        observed_at,
        {% for concept in round_concepts() %}
            {{ reading_of(concept) }} as {{ concept }},
        {% endfor %}
        min(seconds_old) as seconds_old
    from readings
    group by point_id, observed_at
)

select
    *,
    coalesce(alertness, {{ alertness_from('gcs') }}) as consciousness
from moments
