{#
    A version that stands to the end of its series is placed once, and a running extreme carries it
    forward. Only one that is later corrected is repeated, at each point where it was in force.
#}
with versions as (
    select
        series.first_point_id,
        facts.concept,
        facts.value,
        greatest(0, {{ first_step_from('facts.available_at') }}) as first_step,
        least(series.last_step, {{ first_step_from('facts.superseded_at') }} - 1) as last_step,
        {{ first_step_from('facts.superseded_at') }} > series.last_step as lasts
    from {{ ref('int_observations') }} as facts
    inner join {{ ref('int_series') }} as series on facts.stay_number = series.stay_number
    where facts.concept in {{ quoted_list(stay_extremes()) }} and series.kind != 'day_4'
),

periods as (
    select
        first_point_id,
        concept,
        first_step,
        lasts,
        case when lasts then first_step else last_step end as last_step,
        min(value) as min_value,
        max(value) as max_value
    from versions
    where first_step <= last_step
    group by first_point_id, concept, first_step, last_step, lasts
),

placed as (
    {{ with_steps('first_point_id, concept, lasts, min_value, max_value', 'periods', 'first_step', 'last_step') }}
    union all
    {{ with_steps('first_point_id, null, null, null, null', ref('int_series'), 0, 'last_step') }}
),

points as (
    select
        first_point_id,
        {% for concept, worst in stay_extremes().items() %}
            {% set value = worst ~ '(' ~ worst ~ "_value) filter (where concept = '" ~ concept ~ "'" %}
            {{ value }}) as {{ concept }},
            {{ value }} and lasts) as lasting_{{ concept }},
        {% endfor %}
        first_point_id + step as point_id
    from placed
    group by first_point_id, step
)

select
    {% for concept, worst in stay_extremes().items() %}
        {% set values = [concept, worst ~ '(lasting_' ~ concept ~ ') over so_far'] %}
        {{ greatest_of(values) if worst == 'max' else least_of(values) }} as {{ concept }}_stay_{{ worst }},
    {% endfor %}
    point_id
from points
window so_far as (partition by first_point_id order by point_id rows unbounded preceding)
