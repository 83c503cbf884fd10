{% macro local_to_utc(time) -%}
    ({{ time if var('timezone') == 'UTC' else from_zone(time, var('timezone')) }})
{%- endmacro %}

{% macro utc_to_local(time) -%}
    ({{ time if var('timezone') == 'UTC' else to_zone(time, var('timezone')) }})
{%- endmacro %}

{% macro local_date(time) %}cast({{ utc_to_local(time) }} as date){% endmacro %}

{# A raw time as UTC, or null. The loader marks with Z the times that came with an offset. #}
{% macro read_time(text) -%}
    case
        when {{ text }} like '%Z' then {{ try_timestamp(text) }}
        else {{ local_to_utc(try_timestamp(text)) }}
    end
{%- endmacro %}

{# A fact that has only a date is known when that day ends, since it may date from its last hour. #}
{% macro known_from(text, time) -%}
    case
        when length({{ text }}) = 10
            then {{ local_to_utc(utc_to_local(time) ~ " + interval '1' day") }}
        else {{ time }}
    end
{%- endmacro %}

{# Whether a raw local time, read as `time`, lies in the hour that the clocks repeat or skip. #}
{% macro at_clock_change(text, time) -%}
    {% if var('timezone') == 'UTC' %}false{% else -%}
    (
        {{ time }} is not null and {{ text }} not like '%Z' and (
            {{ utc_to_local(time) }} != {{ try_timestamp(text) }}
            or {{ utc_to_local(time ~ " - interval '1' hour") }} = {{ try_timestamp(text) }}
        )
    )
    {%- endif %}
{%- endmacro %}

{% macro time_variable(name) -%}
    cast({{ "'" ~ var(name) ~ "'" if var(name, none) else 'null' }} as timestamp)
{%- endmacro %}

{% macro end_of_time() %}timestamp '9999-01-01 00:00:00'{% endmacro %}

{# A site with shifted dates has no clock. #}
{% macro beyond_clock(time) -%}
    {{ time }} > coalesce({{ time_variable('clock') }}, {{ end_of_time() }})
{%- endmacro %}

{# 2025-03-09 as 20250309, so that a difference counts whole years in its ten thousands. #}
{% macro date_number(date) -%}
    cast(
        extract(year from {{ date }}) * 10000 + extract(month from {{ date }}) * 100 + extract(day from {{ date }})
        as double precision
    )
{%- endmacro %}

{# Whether a version of a fact, from a relation with these two columns, is in force at `time`. #}
{% macro in_force(fact, time) -%}
    ({{ fact }}.available_at <= {{ time }} and {{ time }} < {{ fact }}.superseded_at)
{%- endmacro %}

{# For a version available by `time`: when it last changed what was known, by coming or going. #}
{% macro changed_at(fact, time) -%}
    case when {{ time }} < {{ fact }}.superseded_at then {{ fact }}.available_at else {{ fact }}.superseded_at end
{%- endmacro %}
