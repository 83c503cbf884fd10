{# The hour in which a time lies, counted from 1970. #}
{% macro hour_number(time) -%}
    cast(floor({{ seconds_between("timestamp '1970-01-01 00:00:00'", time) }} / 3600) as integer)
{%- endmacro %}

{# The day, in UTC, in which a time lies, counted from 1970. #}
{% macro day_number(time) -%}
    cast(floor({{ seconds_between("timestamp '1970-01-01 00:00:00'", time) }} / 86400) as integer)
{%- endmacro %}
