{# Everything that differs between engines. The default is DuckDB's spelling. #}

{# Text in the loader's time format as a timestamp, or null. #}
{% macro try_timestamp(text) %}{{ adapter.dispatch('try_timestamp')(text) }}{% endmacro %}
{% macro default__try_timestamp(text) %}try_cast({{ text }} as timestamp){% endmacro %}
{% macro postgres__try_timestamp(text) -%}
    case when {{ text }} ~ '{{ time_pattern() }}' then
        case when substr({{ text }}, 9, 2) <= '28'
            or cast(substr({{ text }}, 9, 2) as integer) <= date_part(
                'day', cast(substr({{ text }}, 1, 8) || '01' as date) + interval '1 month - 1 day'
            )
        then cast({{ text }} as timestamp) end
    end
{%- endmacro %}
{# Trino's arithmetic on times stops at the millisecond, so its times do too. #}
{% macro trino__try_timestamp(text) -%}
    transform(array[{{ text }}], t -> case when regexp_like(t, '{{ time_pattern() }}') then
        try_cast(replace(substr(rtrim(t, 'Z'), 1, 23), ' 24:', ' 00:') as timestamp)
        + case when t like '% 24:%' then interval '1' day else interval '0' day end
    end)[1]
{%- endmacro %}
{% macro time_pattern() -%}
    ^(?!0000)\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])( (([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d+)?)?|24:00:00)Z?)?$
{%- endmacro %}

{# A local time that occurs twice is the later one; one that never occurs keeps the earlier offset. #}
{% macro from_zone(time, zone) %}{{ adapter.dispatch('from_zone')(time, zone) }}{% endmacro %}
{% macro default__from_zone(time, zone) %}timezone('UTC', timezone('{{ zone }}', {{ time }})){% endmacro %}
{# Trino itself takes the earlier of two, so the next day's offset is tried first. #}
{% macro trino__from_zone(time, zone) -%}
    {% set before, after = "(t - interval '1' day)", "(t + interval '1' day)" -%}
    {% set later = 't - (' ~ to_zone(after, zone) ~ ' - ' ~ after ~ ')' -%}
    transform(array[{{ time }}], t -> case
        when {{ to_zone(later, zone) }} = t then {{ later }}
        else t - ({{ to_zone(before, zone) }} - {{ before }})
    end)[1]
{%- endmacro %}

{% macro to_zone(time, zone) %}{{ adapter.dispatch('to_zone')(time, zone) }}{% endmacro %}
{% macro default__to_zone(time, zone) %}timezone('{{ zone }}', timezone('UTC', {{ time }})){% endmacro %}
{% macro trino__to_zone(time, zone) -%}
    cast(at_timezone(with_timezone({{ time }}, 'UTC'), '{{ zone }}') as timestamp)
{%- endmacro %}

{% macro seconds_between(earlier, later) %}{{ adapter.dispatch('seconds_between')(earlier, later) }}{% endmacro %}
{% macro default__seconds_between(earlier, later) -%}
    ((epoch_us({{ later }}) - epoch_us({{ earlier }})) / 1e6)
{%- endmacro %}
{% macro postgres__seconds_between(earlier, later) -%}
    date_part('epoch', ({{ later }}) - ({{ earlier }}))
{%- endmacro %}
{% macro trino__seconds_between(earlier, later) -%}
    (date_diff('millisecond', {{ earlier }}, {{ later }}) / 1e3)
{%- endmacro %}

{% macro plus_seconds(time, seconds) %}{{ adapter.dispatch('plus_seconds')(time, seconds) }}{% endmacro %}
{% macro default__plus_seconds(time, seconds) %}({{ time }} + interval '1' second * ({{ seconds }})){% endmacro %}
{% macro trino__plus_seconds(time, seconds) -%}
    date_add('millisecond', cast(round(({{ seconds }}) * 1000) as bigint), {{ time }})
{%- endmacro %}

{% macro matches(text, pattern) %}{{ adapter.dispatch('matches')(text, pattern) }}{% endmacro %}
{% macro default__matches(text, pattern) %}regexp_matches({{ text }}, '{{ pattern }}'){% endmacro %}
{% macro postgres__matches(text, pattern) %}({{ text }} ~ '{{ pattern }}'){% endmacro %}
{% macro trino__matches(text, pattern) %}regexp_like({{ text }}, '{{ pattern }}'){% endmacro %}

{# Replaces every match. `by` names a group as \1. #}
{% macro substituted(text, pattern, by) %}{{ adapter.dispatch('substituted')(text, pattern, by) }}{% endmacro %}
{% macro default__substituted(text, pattern, by) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ by }}', 'g')
{%- endmacro %}
{% macro trino__substituted(text, pattern, by) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ by | replace("\\", "$") }}')
{%- endmacro %}

{# Values of any type as one text, in which a null is empty. #}
{% macro joined(values) %}{{ adapter.dispatch('joined')(values) }}{% endmacro %}
{% macro default__joined(values) %}concat({{ values | join(', ') }}){% endmacro %}
{% macro trino__joined(values) -%}
    concat_ws(''{% for value in values %}, cast({{ value }} as varchar){% endfor %})
{%- endmacro %}

{# The extremes of the values that are not null. Trino's own are null if any value is. #}
{% macro greatest_of(values) %}{{ adapter.dispatch('extreme_of')('greatest', values) }}{% endmacro %}
{% macro least_of(values) %}{{ adapter.dispatch('extreme_of')('least', values) }}{% endmacro %}
{% macro default__extreme_of(function, values) %}{{ function }}({{ values | join(', ') }}){% endmacro %}
{% macro trino__extreme_of(function, values) -%}
    array_{{ 'max' if function == 'greatest' else 'min' }}(filter(array[{{ values | join(', ') }}], v -> v is not null))
{%- endmacro %}

{# Aggregate: the non-null number whose `position`, also a number, is lowest. #}
{% macro first_by(value, position) %}{{ adapter.dispatch('first_by')(value, position) }}{% endmacro %}
{% macro default__first_by(value, position) %}arg_min({{ value }}, {{ position }}){% endmacro %}
{% macro postgres__first_by(value, position) -%}
    (min(array[{{ position }}, {{ value }}]) filter (where ({{ value }}) is not null))[2]
{%- endmacro %}
{% macro trino__first_by(value, position) -%}
    min_by({{ value }}, case when ({{ value }}) is not null then {{ position }} end)
{%- endmacro %}

{# Aggregate. #}
{% macro median(value) %}{{ adapter.dispatch('median')(value) }}{% endmacro %}
{% macro default__median(value) %}percentile_cont(0.5) within group (order by {{ value }}){% endmacro %}
{% macro trino__median(value) -%}
    transform(
        array[array_sort(array_agg({{ value }}) filter (where ({{ value }}) is not null))],
        v -> (v[(cardinality(v) + 1) / 2] + v[cardinality(v) / 2 + 1]) / 2e0
    )[1]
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
{% macro trino__last_known(value, window) -%}
    max_by({{ value }}, case when {{ value }} is not null then observed_at end) over {{ window }}
{%- endmacro %}

{# A query that gives `columns` of each row of `rows` for every integer `step` from `low` to `high`. #}
{% macro with_steps(columns, rows, low, high) -%}
    {{ adapter.dispatch('with_steps')(columns, rows, low, high) }}
{%- endmacro %}
{% macro default__with_steps(columns, rows, low, high) -%}
    select {{ columns }}, unnest(generate_series({{ low }}, {{ high }})) as step from {{ rows }}
{%- endmacro %}
{% macro postgres__with_steps(columns, rows, low, high) -%}
    select {{ columns }}, generate_series({{ low }}, {{ high }}) as step from {{ rows }}
{%- endmacro %}
{# Trino's sequences run downwards too, and hold at most 10,000 numbers. #}
{% macro trino__with_steps(columns, rows, low, high) -%}
    select {{ columns }}, counted.step from {{ rows }}
    cross join unnest(transform(
        array[array[{{ low }}, {{ high }}]],
        ends -> if(ends[1] <= ends[2], flatten(transform(
            sequence(ends[1], ends[2], 10000), s -> sequence(s, least(s + 9999, ends[2]))
        )))
    )[1]) as counted (step)
{%- endmacro %}

{# A 64-bit hash, for finding rows that may be equal. #}
{% macro quick_hash(columns) %}{{ adapter.dispatch('quick_hash')(columns) }}{% endmacro %}
{% macro default__quick_hash(columns) %}hash({{ columns | join(', ') }}){% endmacro %}
{% macro postgres__quick_hash(columns) %}hash_record_extended(row({{ columns | join(', ') }}), 0){% endmacro %}
{% macro trino__quick_hash(columns) %}from_big_endian_64(xxhash64(to_utf8({{ joined(columns) }}))){% endmacro %}

{# Ends a subquery whose costly columns PostgreSQL would otherwise compute at each use. #}
{% macro computed_once() %}{{ adapter.dispatch('computed_once')() }}{% endmacro %}
{% macro default__computed_once() %}{% endmacro %}
{% macro postgres__computed_once() %}offset 0{% endmacro %}

{# DuckDB scans a column faster than it keeps an index, and Trino has none. #}
{% macro where_needed(indexes) %}{{ return(indexes if target.type == 'postgres' else []) }}{% endmacro %}

{% macro tune_session() %}{{ adapter.dispatch('tune_session')() }}{% endmacro %}
{% macro default__tune_session() %}{% endmacro %}
{#
    Compiling these wide queries takes longer than running them, a day's rows are in cache, and a
    merge join would sort every observation to look up a few codes.
#}
{% macro postgres__tune_session() -%}
    set local jit = off; set local work_mem = '128MB'; set local maintenance_work_mem = '256MB';
    set local random_page_cost = 1.1; set local enable_mergejoin = off
{%- endmacro %}

{# A pre-hook for a model whose filtered CTEs PostgreSQL takes for one row each, and joins row by row. #}
{% macro join_by_hashing() %}{{ adapter.dispatch('join_by_hashing')() }}{% endmacro %}
{% macro default__join_by_hashing() %}{% endmacro %}
{% macro postgres__join_by_hashing() %}set local enable_nestloop = off{% endmacro %}

{% macro analyze_table() %}{{ adapter.dispatch('analyze_table')() }}{% endmacro %}
{% macro default__analyze_table() %}{% endmacro %}
{% macro postgres__analyze_table() -%}
    {% if model.config.materialized in ('table', 'work_table') or (model.config.materialized == 'incremental' and rebuilds_everyone()) -%}
        set local default_statistics_target = 20; analyze {{ this }}
    {%- endif %}
{%- endmacro %}
