{# The mapped source. `var('mapping')` is made from mapping.toml by orchestration/ingest/mapping. #}

{# For a site's own SQL: every version of each row of one of its tables, or only the newest. #}
{% macro site_rows(table) %}{{ without_markers(table, stored('mapped', table)) }}{% endmacro %}
{% macro newest_site_rows(table, key) %}{{ without_markers(table, current_rows('mapped', table, key)) }}{% endmacro %}

{% macro without_markers(table, rows) -%}
    (
        select
            {% for column, markers in var('missing_markers', {}).get(table, {}).items() -%}
                {% if markers %}case when not {{ mapped_is_one_of(column, markers) }} then {{ column }} end as {% endif %}{{ column }},
            {% endfor -%}
            _absent, _load_id, _file_id, _line, _fault
        from {{ rows }} as marked
    )
{%- endmacro %}

{% macro mapped_table(table) -%}
    {#- The mapping is not known when the project is parsed, so the lineage is declared here. #}
    {%- for own_table, own_model in var('mapped_from')[table] %}
        {%- do source('mapped', own_table) if own_table else ref(own_model) %}
    {%- endfor %}
    {%- if table in var('kept_tables') %}{{ keep_by_line(table) }}{% endif %}
    {% for part in var('mapping', {}).get(table, []) %}
        {% if table == 'observations' %}
            {{ mapped_observations(part, loop.index) }}
        {% else %}
            select * from ({{ with_replaced_versions(table, '(' ~ mapped_rows(table, part) ~ ') as mapped') }}) as part
        {% endif %}
        {{ 'union all' if not loop.last }}
    {% else %}
        select
            {% for name in contract_columns(table) + ['_fault', '_unused'] %}{{ no_text() }} as {{ name }}, {% endfor %}
            0 as _load_id, 0 as _file_id, cast(0 as bigint) as _line
        where false
    {% endfor %}
{%- endmacro %}

{% macro mapped_rows(table, part) -%}
    select
        {% for name in contract_columns(table) %}
            {{ mapped_column(part, part.columns.get(name), is_owner=loop.first) }} as {{ name }},
        {% endfor %}
        {{ mapped_row_key(part) }} as _row_key,
        _load_id, _file_id, _line,
        {{ mapped_mark(part, '_fault') }} as _fault,
        case
            when {{ mapped_mark(part, '_absent') }} is not null then 'absent_from_snapshot'
            when not ({{ mapped_filter(part) }}) then 'filtered_out'
        end as _unused
    from {{ mapped_origin(part, part.version_column) }}
{%- endmacro %}

{#
    One row for each cell. An empty or filtered cell of a row with an id is a version of its result,
    and so withdraws an earlier value. Without an id it has no code, and so no effect.
#}
{% macro mapped_observations(part, number) -%}
    {% set cells = part.cells or [{'name': '', 'columns': {}}] -%}
    select
        patient_id,
        case when observation_id is not null or _unused is null then code end as code,
        value, observed_at, admission_id, unit, specimen, available_at, observation_id, status,
        _load_id, _file_id, _line, _fault, _unused
    from (
        select
            patient_id, code, value, observed_at, admission_id, unit, specimen, available_at,
            case when _fault is null then row_id || cell_name end as observation_id,
            case when _absent is not null then 'cancelled' else status end as status,
            _load_id, _file_id, _line, _fault,
            case
                when _fault is not null then null
                when not is_wanted then 'filtered_out'
                {% if not part.pressure_codes and part.cells %}when value is null then 'empty_cell'{% endif %}
            end as _unused
        from (
            select
                {% for name in contract_columns('observations') if name != 'observation_id' %}
                    {{ mapped_cell(part, cells, name, is_owner=loop.first) }} as {{ name }},
                {% endfor %}
                {% if 'observation_id' in part.columns or not part.has_row_id %}
                    {{ mapped_column(part, part.columns.get('observation_id')) }}
                {% else %}
                    '{{ number }}:' || nullif({{ mapped_row_key(part) }}, '')
                {% endif %} as row_id,
                cells.cell_name,
                {{ mapped_filter(part) }} as is_wanted,
                {{ mapped_mark(part, '_absent') }} as _absent,
                {{ mapped_mark(part, '_fault') }} as _fault,
                _load_id, _file_id, _line
            from {{ mapped_origin(part) }}
            cross join (
                values {% for cell in cells %}({{ loop.index }}, '{{ ':' ~ cell.name if cell.name }}'){{ ', ' if not loop.last }}{% endfor %}
            ) as cells (cell, cell_name)
            where
                {% if part.pressure_codes %}
                    (cells.cell > 1) = ({{ mapped_is_one_of(mapped_column(part, part.columns.code), part.pressure_codes) }})
                {% else %}
                    ({{ mapped_mark(part, '_fault') }} is null or cells.cell = 1)
                {% endif %}
        ) as spread
    ) as judged
{%- endmacro %}

{% macro mapped_cell(part, cells, name, is_owner) -%}
    {% if name in ('code', 'value', 'unit', 'specimen') and part.cells -%}
        case cells.cell
            {% for cell in cells %}
                {% set text = mapped_column(part, cell.columns.get(name) or part.columns.get(name)) %}
                when {{ loop.index }} then
                {% if name == 'value' and cell.get('half') -%}
                    nullif(trim(split_part({{ text }}, '/', {{ cell.half }})), '')
                {%- else %}{{ text }}{% endif %}
            {% endfor %}
        end
    {%- else %}{{ mapped_column(part, part.columns.get(name), is_owner) }}{% endif %}
{%- endmacro %}

{% macro mapped_origin(part, version_column=none) -%}
    {{ rows_to_read(stored('mapped', part.table), version_column) if part.table else ref(part.model) }} as origin
{%- endmacro %}

{# A site's model gives only the rows that stand. #}
{% macro mapped_mark(part, name) %}{{ name if part.table else no_text() }}{% endmacro %}

{# A stored column as text. Raw holds '' for a missing owner, as the contract wants of its own. #}
{% macro mapped_text(part, column) -%}
    {% if part.table %}nullif(origin.{{ column }}, '')
    {%- else %}nullif(cast(origin."{{ column | lower | replace('"', '""') }}" as varchar), ''){% endif %}
{%- endmacro %}

{% macro mapped_column(part, given, is_owner=false) -%}
    {% if not given %}{{ no_text() }}
    {%- elif given.get('plus') %}{{ mapped_later_time(part, given) }}
    {%- elif 'constant' in given %}nullif({{ text_literal(given.constant) }}, '')
    {%- elif is_owner and part.table and not (given['values'] or given.missing or given.otherwise) -%}
        origin.{{ given.column }}
    {%- else -%}
        {% set text = mapped_text(part, given.column) -%}
        {% if given.get('fallback') -%}
            {% set text -%}
                coalesce(case when not {{ mapped_is_one_of(text, given.missing) }} then {{ text }} end, {{ mapped_text(part, given.fallback) }})
            {%- endset -%}
        {% endif -%}
        {% set value -%}
            case
                when {{ text }} is null or {{ mapped_is_one_of(text, given.missing) }} then null
                {% for written, meant in given['values'].items() %}
                    when {{ mapped_is_one_of(text, [written]) }} then nullif({{ text_literal(meant) }}, '')
                {% endfor %}
                {% if given.time %}
                    {% set time = mapped_text(part, given.time) %}
                    when {{ matches(text, '^[0-9-]{10}( [0-9:]+)?$') }}
                        then concat_ws(' ', substr({{ text }}, 1, 10), {{ time }})
                    else concat('?', {{ text }})
                {% elif given.otherwise is not none %}
                    else nullif({{ text_literal(given.otherwise) }}, '')
                {% else %}
                    else {{ text }}
                {% endif %}
            end
        {%- endset %}
        {{ "coalesce(" ~ value ~ ", '')" if is_owner else value }}
    {%- endif %}
{%- endmacro %}

{#
    A time that is given as a length from another. Days are the calendar's, and a whole number of
    them tells only the date. What cannot be worked out is `?`, since an empty end means no end yet.
#}
{% macro mapped_later_time(part, given) -%}
    {% set start = read_time(mapped_column(part, dict(given, plus=none))) -%}
    {% set text = mapped_text(part, given.plus.column) -%}
    {% set length = try_number(text) -%}
    {% set seconds_each = {'days': 86400, 'hours': 3600, 'minutes': 60}[given.plus.unit] -%}
    {% set seconds = 'round(' ~ length ~ ' * ' ~ seconds_each ~ ')' -%}
    {% set century = 36525 * 86400 -%}
    case when {{ text }} is not null and not {{ mapped_is_one_of(text, given.plus.missing) }} then
        coalesce(case when abs({{ seconds }}) < {{ century }} then
            {% if given.plus.unit == 'days' -%}
                substr(
                    cast({{ plus_seconds(utc_to_local(start), seconds) }} as varchar),
                    1, case when {{ length }} = floor({{ length }}) then 10 else 19 end
                )
            {%- else -%}
                substr(cast({{ plus_seconds(start, seconds) }} as varchar), 1, 19) || 'Z'
            {%- endif %}
        end, '?')
    end
{%- endmacro %}

{# In any letter case. Exports add .0 to a whole number, and midnight to a date. "" is an empty cell. #}
{% macro mapped_is_one_of(text, values) -%}
    {% if not values %}false{% else -%}
        lower(coalesce({{ text }}, '')) in (
            {%- for value in values %}{% for ending in ['', '.0', ' 00:00:00'] -%}
                lower({{ text_literal(value ~ ending) }}){{ ', ' if not loop.last }}
            {%- endfor %}{{ ', ' if not loop.last }}{% endfor -%}
        )
    {%- endif %}
{%- endmacro %}

{% macro mapped_filter(part) -%}
    true
    {%- for test in ['where', 'unless'] %}{% for column, values in part[test].items() %}
        and {{ 'not' if test == 'unless' }} {{ mapped_is_one_of(mapped_text(part, column), values) }}
    {%- endfor %}{% endfor %}
{%- endmacro %}

{# Empty if every column of the key is. #}
{% macro mapped_row_key(part) -%}
    {% if not part.row_key %}''{% else -%}
        rtrim(concat_ws(chr(31), {% for column in part.row_key %}coalesce(origin.{{ column }}, ''){{ ', ' if not loop.last }}{% endfor %}), chr(31))
    {%- endif %}
{%- endmacro %}

{#
    The account of a table that only the site's SQL reads. Rows whose file and line it passes on
    have their fates in `counts`. If it passes on none, the table is one to look things up in.
#}
{% macro fates_through_site_sql(table, counts) -%}
    {% set passed_on -%}(
        select * from {{ counts }}
        where table_name = '{{ table }}' and owner_kind = (
            select kinds.owner_kind from {{ counts }} as kinds where kinds.table_name = '{{ table }}'
            group by kinds.owner_kind order by sum(kinds.row_count) desc, kinds.owner_kind limit 1
        )
    ){%- endset -%}
    select table_name, disposition, reason, row_count from {{ passed_on }} as passed_on
    union all
    select
        '{{ table }}',
        case when _fault is not null then 'rejected' when passed = 0 then 'used' else 'not_needed' end,
        coalesce(_fault, case when passed = 0 then 'looked_up' else 'not_passed_on' end),
        -- Bad lines are among those passed on only if the sound ones are too few.
        least(row_count, greatest(sum(row_count) over (order by _fault nulls first) - passed, 0))
    from (select _fault, count(*) as row_count from {{ stored('mapped', table) }} as lines group by _fault) as by_fault
    cross join (select coalesce(sum(row_count), 0) as passed from {{ passed_on }} as passed_on) as total
{%- endmacro %}
