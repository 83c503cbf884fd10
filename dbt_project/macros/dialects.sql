{# Everything that differs between engines. The default is DuckDB's spelling. #}

{# Text in the loader's time format as a timestamp, or null. #}
{% macro try_timestamp(text) %}{{ adapter.dispatch('try_timestamp')(text) }}{% endmacro %}
{% macro default__try_timestamp(text) %}try_cast({{ text }} as timestamp){% endmacro %}
{% macro postgres__try_timestamp(text) -%}
    case when {{ text }} ~ '^(?!0000)\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])( (([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?|24:00:00)Z?)?$' then
        case when substr({{ text }}, 9, 2) <= '28'
            or cast(substr({{ text }}, 9, 2) as integer) <= date_part(
                'day', cast(substr({{ text }}, 1, 8) || '01' as date) + interval '1 month - 1 day'
            )
        then cast({{ text }} as timestamp) end
    end
{%- endmacro %}

{% macro matches(text, pattern) %}{{ adapter.dispatch('matches')(text, pattern) }}{% endmacro %}
{% macro default__matches(text, pattern) %}regexp_matches({{ text }}, '{{ pattern }}'){% endmacro %}
{% macro postgres__matches(text, pattern) %}({{ text }} ~ '{{ pattern }}'){% endmacro %}

{% macro seconds_between(earlier, later) %}{{ adapter.dispatch('seconds_between')(earlier, later) }}{% endmacro %}
{% macro default__seconds_between(earlier, later) -%}
    ((epoch_us({{ later }}) - epoch_us({{ earlier }})) / 1e6)
{%- endmacro %}
{% macro postgres__seconds_between(earlier, later) -%}
    date_part('epoch', ({{ later }}) - ({{ earlier }}))
{%- endmacro %}

{# Aggregate: the non-null number whose `position`, also a number, is lowest. #}
{% macro first_by(value, position) %}{{ adapter.dispatch('first_by')(value, position) }}{% endmacro %}
{% macro default__first_by(value, position) %}arg_min({{ value }}, {{ position }}){% endmacro %}
{% macro postgres__first_by(value, position) -%}
    (min(array[{{ position }}, {{ value }}]) filter (where ({{ value }}) is not null))[2]
{%- endmacro %}

{# Window function: the last non-null number in a frame ordered by observed_at. #}
{% macro last_known(value, window) %}{{ adapter.dispatch('last_known')(value, window) }}{% endmacro %}
{% macro default__last_known(value, window) -%}
    last_value({{ value }} ignore nulls) over {{ window }}
{%- endmacro %}
{% macro postgres__last_known(value, window) -%}
    (
        max(array[date_part('epoch', observed_at), {{ value }}])
        filter (where {{ value }} is not null) over {{ window }}
    )[2]
{%- endmacro %}

{# In a select list: repeats the row for each integer from `low` to `high`. #}
{% macro each_integer(low, high) %}{{ adapter.dispatch('each_integer')(low, high) }}{% endmacro %}
{% macro default__each_integer(low, high) %}unnest(generate_series({{ low }}, {{ high }})){% endmacro %}
{% macro postgres__each_integer(low, high) %}generate_series({{ low }}, {{ high }}){% endmacro %}

{# A 64-bit hash, for finding rows that may be equal. #}
{% macro quick_hash(columns) %}{{ adapter.dispatch('quick_hash')(columns) }}{% endmacro %}
{% macro default__quick_hash(columns) %}hash({{ columns }}){% endmacro %}
{% macro postgres__quick_hash(columns) %}hash_record_extended(row({{ columns }}), 0){% endmacro %}

{# Ends a subquery whose costly columns PostgreSQL would otherwise compute at each use. #}
{% macro computed_once() %}{{ adapter.dispatch('computed_once')() }}{% endmacro %}
{% macro default__computed_once() %}{% endmacro %}
{% macro postgres__computed_once() %}offset 0{% endmacro %}

{% macro tune_session() %}{{ adapter.dispatch('tune_session')() }}{% endmacro %}
{% macro default__tune_session() %}{% endmacro %}
{# Compiling these wide queries takes longer than running them, and a day's rows are in cache. #}
{% macro postgres__tune_session() -%}
    set local jit = off; set local work_mem = '128MB'; set local random_page_cost = 1.1
{%- endmacro %}

{% macro analyze_table() %}{{ adapter.dispatch('analyze_table')() }}{% endmacro %}
{% macro default__analyze_table() %}{% endmacro %}
{% macro postgres__analyze_table() -%}
    {% if model.config.materialized == 'table' or (model.config.materialized == 'incremental' and rebuilds_everyone()) -%}
        analyze {{ this }}
    {%- endif %}
{%- endmacro %}
