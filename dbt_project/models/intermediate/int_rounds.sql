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
    -- As a severity: alert, new confusion, voice, pain or unresponsive.
    coalesce(alertness, case
        when gcs = 15 then 0
        when gcs >= 14 then 2
        when gcs >= 9 then 3
        when gcs >= 7 then 4
        when gcs < 7 then 5
    end) as consciousness
from moments
