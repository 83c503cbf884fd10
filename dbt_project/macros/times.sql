{% macro local_to_utc(time) -%}
    ({{ time if var('timezone') == 'UTC' else from_zone(time, var('timezone')) }})
{%- endmacro %}

{% macro utc_to_local(time) -%}
    ({{ time if var('timezone') == 'UTC' else to_zone(time, var('timezone')) }})
{%- endmacro %}

{% macro local_date(time) %}cast({{ utc_to_local(time) }} as date){% endmacro %}

{#
    Whether a raw time is what a system writes for "none": a row of zeros or nines, or the first or
    last day of a calendar (SQL Server, MUMPS, Excel, Oracle). Some such days, as Unix's and SAS's,
    can be real, so they count only at the times that a zone's offset makes of midnight.
#}
{% macro is_placeholder_time(text) -%}
    {{ matches(text, [
        '^([-0/.: TZ]+|[-9/.: ]{8,}|[?]-?infinity|(0?0.0?1|0?1.0?0).1900.*|1900-01-00.*)$',
        '^(0[0-9]{3}|1[0-8][0-9]{2}|190[01]|[4-9][0-9]{3})-[0-9]{2}-',
        '^(1904-01-01|1960-01-01|1969-12-31|1970-01-01|2079-06-06|2[09]99-12-31|2099-01-01|2999-01-01|3000-01-01)'
            ~ '( [0-9]{2}:([03]0:00|59:).*)?$',
    ] | join('|')) }}
{%- endmacro %}

{% macro unless_placeholder(text) -%}
    case when not {{ is_placeholder_time(text) }} then {{ text }} end
{%- endmacro %}

{# A raw time as UTC, or null. The loader marks with Z the times that came with an offset. #}
{% macro read_time(text) -%}
    case
        when {{ is_placeholder_time(text) }} then null
        when {{ text }} like '%Z' then {{ try_timestamp(text) }}
        else {{ local_to_utc(try_timestamp(text)) }}
    end
{%- endmacro %}

{# Why `read_time` gave null for a time that a row must have. #}
{% macro time_problem(text) -%}
    case
        when {{ is_placeholder_time(text) }} and {{ try_timestamp(text) }} is not null then 'placeholder_time'
        else 'unreadable_time'
    end
{%- endmacro %}

{# A raw time at the site's midnight as a date alone, for fields where midnight means "some time that day". #}
{% macro date_if_midnight(text) -%}
    {% set local = 'cast(' ~ utc_to_local(try_timestamp(text)) ~ ' as varchar)' -%}
    case
        when {{ text }} like '% 00:00:00' then substr({{ text }}, 1, 10)
        when {{ text }} not like '%:00Z' then {{ text }}
        when {{ local }} like '% 00:00:00%' then substr({{ local }}, 1, 10)
        else {{ text }}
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

{# As `known_from`, for an end. A midnight just before `start` can only mean "that day". #}
{% macro end_known_from(text, time, start) -%}
    case
        when {{ time }} < {{ start }} then {{ known_from(date_if_midnight(text), time) }}
        else {{ known_from(text, time) }}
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
