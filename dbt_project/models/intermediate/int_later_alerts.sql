{% set items = {
    'respiratory_rate': 'respiratory rate', 'spo2': 'SpO2', 'systolic_bp': 'systolic pressure',
    'heart_rate': 'pulse', 'temperature': 'temperature', 'alertness': 'consciousness',
} %}

with later as (
    select
        rounds.*,
        news2.set_respiratory_rate,
        news2.set_spo2,
        news2.set_systolic_bp,
        news2.set_heart_rate,
        news2.set_temperature,
        news2.consciousness as set_consciousness,
        oxygen.on_oxygen,
        coalesce(oxygen.scale, 1) as scale,
        coalesce(rounds.observed_at <= news2.last_item_at, false) as is_within_set
    from {{ ref('int_rounds') }} as rounds
    inner join {{ ref('int_points') }} as points
        on rounds.point_id = points.point_id and points.kind = 'current'
    left join {{ ref('int_news2') }} as news2 on rounds.point_id = news2.point_id
    left join {{ ref('int_oxygen_states') }} as oxygen
        on rounds.point_id = oxygen.point_id and rounds.observed_at = oxygen.observed_at
    where coalesce(rounds.observed_at > news2.news2_at, rounds.seconds_old <= 12 * 3600)
)

select
    point_id,
    nullif(concat_ws(
        ', ',
        {% for item, label in items.items() %}
            {% set column = 'consciousness' if item == 'alertness' else item %}
            max(case
                when
                    not (is_within_set and {{ column }} = set_{{ column }})
                    and {{ news2_points(item, 'later.' ~ column, 'later.scale', 'later.on_oxygen') }} = 3
                    then '{{ label }}'
            end){{ ',' if not loop.last }}
        {% endfor %}
    ), '') as news2_later_alert
from later
group by point_id
