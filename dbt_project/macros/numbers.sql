{# Text as a finite number, or null. #}
{% macro try_number(text) -%}
    case
        when length({{ text }}) < 40
            and {{ matches(text, '^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9][0-9]?)?$') }}
            then cast({{ text }} as double precision)
    end
{%- endmacro %}

{# The nudge lifts values such as 38.05, which binary holds as slightly less. #}
{% macro round_half_up(value, decimals=0) -%}
    (floor(({{ value }}) * {{ 10 ** decimals }} + 0.500001) / {{ 10 ** decimals }})
{%- endmacro %}

{# Sums whole millionths, so that the order of rows cannot change a mean and so revise a score. #}
{% macro exact_mean(value) -%}
    (avg(floor(({{ value }}) * 1000000 + 0.5)) / 1000000)
{%- endmacro %}

{# How far `high` exceeds `low`: never negative, and null if either is. #}
{% macro excess(high, low) -%}
    case when {{ high }} <= {{ low }} then 0 else {{ round_half_up(high ~ ' - ' ~ low, 6) }} end
{%- endmacro %}

{% macro flag(condition) -%}
    case when {{ condition }} then 1 else 0 end
{%- endmacro %}

{# `item` is an SQL expression. Null in, null out. #}
{% macro band_points(item, value) -%}
    (
        select bands.points from {{ ref('score_bands') }} as bands
        where bands.item = {{ item }} and {{ value }} >= bands.at_least and {{ value }} < bands.below
    )
{%- endmacro %}
