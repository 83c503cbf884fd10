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

{# Aggregate over 48 hours: the last day's median less that of the day before. #}
{% macro trend(value) -%}
    {{ median(last_day(value)) }} - {{ median('case when seconds_old >= 86400 then ' ~ value ~ ' end') }}
{%- endmacro %}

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

{# A row for each point, from 48 hours of `readings`: each concept's last day, and its trend. #}
{% macro day_summaries(readings, concepts) -%}
    select
        point_id,
        {% for concept in concepts %}
            {% for summary in ['mean', 'min', 'max', 'trend'] %}
                {{ round_half_up(pivoted(concept, 'day_' ~ summary), 6) }} as {{ concept }}_{{ summary }},
            {% endfor %}
        {% endfor %}
        min(case when concept != 'pf_ratio' then seconds_old end) as vitals_seconds_old
    from (
        select
            point_id,
            concept,
            min(seconds_old) as seconds_old,
            {{ exact_mean(last_day('value')) }} as day_mean,
            min({{ last_day('value') }}) as day_min,
            max({{ last_day('value') }}) as day_max,
            {{ trend('value') }} as day_trend
        from {{ readings }} as readings
        group by point_id, concept
    ) as summaries
    group by point_id
{%- endmacro %}
