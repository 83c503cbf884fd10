{# NEWS2 points for one item. The chart's bands are for rounded values. #}
{% macro news2_points(item, value, scale='null', on_oxygen='null') -%}
    {% set band -%}
        {% if item == 'spo2' -%}
            case
                when {{ scale }} = 1 then 'news2_spo2_scale_1'
                when {{ on_oxygen }} = 1 then 'news2_spo2_scale_2_oxygen'
                else 'news2_spo2_scale_2_air'
            end
        {%- else %}'news2_{{ item }}'{% endif %}
    {%- endset -%}
    {{ band_points(band, round_half_up(value, 1 if item == 'temperature' else 0)) }}
{%- endmacro %}

{# A GCS as a level of alertness: alert, new confusion, voice, pain or unresponsive. #}
{% macro alertness_from(gcs) -%}
    case
        when {{ gcs }} = 15 then 0
        when {{ gcs }} >= 14 then 2
        when {{ gcs }} >= 9 then 3
        when {{ gcs }} >= 7 then 4
        when {{ gcs }} < 7 then 5
    end
{%- endmacro %}

{# Each of `sets`, which has the items as `set_` columns and `consciousness`, with its points. #}
{% macro with_news2_points(sets) -%}
    select
        *,
        {{ level_of('alertness', sets ~ '.consciousness') }} as set_alertness,
        {% for item in news2_signs() %}
            {{ news2_points(item, sets ~ '.set_' ~ item, sets ~ '.set_spo2_scale', sets ~ '.set_on_oxygen') }}
                as {{ item }}_points,
        {% endfor %}
        {{ news2_points('alertness', sets ~ '.consciousness') }} as alertness_points,
        {{ news2_points('oxygen', sets ~ '.set_on_oxygen') }} as oxygen_points
    from {{ sets }}
    {{ computed_once() }}
{%- endmacro %}

{% macro news2_point_columns() %}
    {% set columns = [] %}
    {% for item in news2_signs() + ['alertness', 'oxygen'] %}{% do columns.append(item ~ '_points') %}{% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The complete set's total or, if that is absent or lower, the points of each item's latest value. #}
{% macro news2_at_least(sets, items) %}{{ greatest_of([sets ~ '.news2', items ~ '.news2']) }}{% endmacro %}
