{#
    Repeats each row of `facts` at the prediction times of its stay from `known_from` up to, but
    not including, `needed_until`. Arithmetic from each series' anchor finds them, because a range
    join to the landmarks is quadratic in the length of stay. Adds `point_id` and `seconds_old`,
    which is measured from `observed_at`.
#}
{% macro at_points(facts, columns, known_from, needed_until, observed_at='facts.observed_at') -%}
    select
        {% for column in columns %}reached.{{ column }}, {% endfor %}
        reached.first_point_id + reached.step as point_id,
        reached.seconds_before_anchor + reached.step * 86400 as seconds_old
    from (
        {{ with_steps(
            'facts.' ~ columns | join(', facts.') ~ ', series.first_point_id, '
                ~ seconds_between(observed_at, 'series.anchor_at') ~ ' as seconds_before_anchor',
            facts ~ ' as facts inner join ' ~ ref('int_series')
                ~ ' as series on facts.stay_number = series.stay_number',
            'greatest(0, ' ~ first_step_from(known_from) ~ ')',
            'least(series.last_step, ' ~ first_step_from(needed_until) ~ ' - 1)'
        ) }}
    ) as reached
{%- endmacro %}

{# The point at which a stay's fourth day ends. It lies beyond any landmark. #}
{% macro day_4_point(admissions) %}({{ admissions }}.point_id + 99990){% endmacro %}

{% macro first_step_from(time) -%}
    cast(ceil({{ seconds_between('series.anchor_at', time) }} / 86400) as bigint)
{%- endmacro %}

{# At each prediction time t: the versions in force at t that were observed in (t − minutes, t]. #}
{% macro observations_at_points(concepts, minutes) -%}
    {{ at_points(
        "(select * from " ~ ref('int_observations') ~ " where concept in " ~ quoted_list(concepts) ~ ")",
        ['concept', 'specimen', 'value', 'observed_at'],
        'facts.available_at',
        "least(facts.superseded_at, facts.observed_at + interval '" ~ minutes ~ "' minute)"
    ) }}
{%- endmacro %}

{# Aggregate: the value of `concept` among simultaneous readings. #}
{% macro reading_of(concept) -%}
    {% set value = "case when concept = '" ~ concept ~ "' then value end" -%}
    {% if concept in ('oxygen_device', 'alertness', 'spo2_scale') %}max({{ value }})
    {%- else %}{{ exact_mean(value) }}{% endif %}
{%- endmacro %}

{% macro last_day(value) %}case when seconds_old < 86400 then {{ value }} end{% endmacro %}

{# At each prediction time: enough of the entries known by then to tell the state over 49 hours. #}
{% macro lasting_at_points(concepts) -%}
    {{ at_points(
        "(select * from " ~ ref('int_lasting_observations') ~ " where concept in " ~ quoted_list(concepts) ~ ")",
        ['concept', 'value', 'observed_at'], 'facts.available_at', 'facts.needed_until'
    ) }}
{%- endmacro %}

{# The same columns for each admission's index period, as now known. They have no age. #}
{% macro index_readings(concepts) -%}
    select point_id, concept, value, observed_at, cast(null as double precision) as seconds_old
    from {{ ref('int_index_observations') }}
    where stands and concept in {{ quoted_list(concepts) }}
{%- endmacro %}

{% macro reading_columns() %}point_id, concept, value, observed_at, seconds_old{% endmacro %}

{# Aggregate over one row per concept: that concept's `column`. #}
{% macro pivoted(concept, column) %}max(case when concept = '{{ concept }}' then {{ column }} end){% endmacro %}

{# Sorts times by their distance from `anchor`, the earlier first when two are equally near. #}
{% macro nearness(anchor, time) %}abs({{ seconds_between(anchor, time) }} + 1e-7){% endmacro %}

{#
    Each observation once, under the point that ends its day. It may count
    there, and at the next point as part of the day before. Repeating it would double the work.
#}
{% macro observations_by_day(concepts, value='facts.value') -%}
    select
        first_point_id + step as point_id,
        concept,
        step * 86400 - observed as seconds_old,
        {% for name, step in {'value': 'step', 'next_value': '(step + 1)'}.items() %}
            case
                when {{ step }} between 0 and last_step
                    and {{ step }} * 86400 >= available and {{ step }} * 86400 < superseded
                    then value
            end as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from (
        select
            facts.concept,
            {{ value }} as value,
            series.first_point_id,
            series.last_step,
            {% for time in ['observed', 'available', 'superseded'] %}
                {{ seconds_between('series.anchor_at', 'facts.' ~ time ~ '_at') }} as {{ time }},
            {% endfor %}
            {{ first_step_from('facts.observed_at') }} as step
        from {{ ref('int_observations') }} as facts
        inner join {{ ref('int_series') }} as series on facts.stay_number = series.stay_number
        where facts.concept in {{ quoted_list(concepts) }}
        {{ computed_once() }}
    ) as placed
    where step between -1 and last_step
{%- endmacro %}

{# The same, for values that were worked out at each point. #}
{% macro values_by_day(rows, concept, value) -%}
    select
        point_id - {{ flag('seconds_old >= 86400') }} as point_id,
        '{{ concept }}' as concept,
        seconds_old - 86400 * {{ flag('seconds_old >= 86400') }} as seconds_old,
        {{ last_day(value) }} as value,
        case when seconds_old >= 86400 then {{ value }} end as next_value
    from {{ rows }}
    where {{ value }} is not null and seconds_old is not null
{%- endmacro %}

{#
    A row for each point: each concept's last day, and its median less that of the day before.
    `others` gives further columns, as aggregates over the point's concepts.
#}
{% macro day_summaries(readings, concepts, others={}) -%}
    {% set is_routine = "concept in ('heart_rate', 'mean_arterial_pressure', 'temperature', 'respiratory_rate', 'sf_ratio')" -%}
    with days as (
        select
            point_id,
            concept,
            {{ exact_mean('value') }} as day_mean,
            min(value) as day_min,
            max(value) as day_max,
            count(value) as day_count,
            {{ median('value') }} as day_median,
            {{ median('next_value') }} as next_median,
            min(case when value is not null then seconds_old end) as seconds_old,
            min(case when next_value is not null then seconds_old end) as next_seconds_old
        from {{ readings }} as readings
        group by point_id, concept
    ),

    wide as (
        select
            point_id,
            {% for concept in concepts %}
                {% for summary in ['day_mean', 'day_min', 'day_max', 'day_median', 'next_median'] %}
                    {{ pivoted(concept, summary) }} as {{ concept }}_{{ summary }},
                {% endfor %}
            {% endfor %}
            {% for name, aggregate in others.items() %}{{ aggregate }} as {{ name }}, {% endfor %}
            min(seconds_old) filter (where {{ is_routine }}) as seconds_old,
            min(next_seconds_old) filter (where {{ is_routine }}) as next_seconds_old
        from days
        group by point_id
    )

    select
        coalesce(today.point_id, earlier.point_id + 1) as point_id,
        {% for concept in concepts %}
            {% for summary in ['mean', 'min', 'max'] %}
                {{ round_half_up('today.' ~ concept ~ '_day_' ~ summary, 6) }} as {{ concept }}_{{ summary }},
            {% endfor %}
            {{ round_half_up('today.' ~ concept ~ '_day_median - earlier.' ~ concept ~ '_next_median', 6) }}
                as {{ concept }}_trend,
        {% endfor %}
        {% for name in others %}today.{{ name }}, {% endfor %}
        coalesce(today.seconds_old, earlier.next_seconds_old + 86400) as vitals_seconds_old
    from {{ beside_the_day_before('wide') }}
{%- endmacro %}

{# Joins `days`, as `today`, to itself a day `earlier`. Either may be missing. #}
{% macro beside_the_day_before(days) -%}
    {{ days }} as today full join {{ days }} as earlier on today.point_id = earlier.point_id + 1
{%- endmacro %}
