{# The tables of the input contract, as text. `var('contract')` is orchestration/ingest/contract.py. #}

{% macro contract_columns(table) %}{{ return(var('contract')[table].columns) }}{% endmacro %}

{# What staging reads: the site's own model `site__TABLE`, if it has one. #}
{% macro contract_table(table) -%}
    {{ ref('site__' ~ table) if table in var('replaced_tables') else source_table(table) }}
{%- endmacro %}

{% macro source_table(table) -%}
    {% if var('source') -%}
        {{ ref(var('source') ~ '__' ~ table) }}
    {%- else -%}
        {% set columns = contract_columns(table) -%}
        (
            select {{ columns | join(', ') }}, _load_id, _file_id, _line, _fault, {{ no_text() }} as _unused
            from {{ stored('raw', table) }} as live
            {% if var('withdrawn_files') -%}
                -- Emptied, so that they are counted and can affect nothing.
                union all
                select '', {{ 'null, ' * (columns | length - 1) }} _load_id, _file_id, _line, null, 'load_withdrawn'
                from {{ source('raw', table) }}
                where _file_id in ({{ var('withdrawn_files') | join(', ') }})
            {%- endif %}
        )
    {%- endif %}
{%- endmacro %}

{# For a site's own SQL: the source's rows, with any column given as a keyword replaced by that SQL. #}
{% macro source_rows(table) -%}
    {% set columns = contract_columns(table) + loader_columns(table) -%}
    {% for name in kwargs if name not in columns %}{{ exceptions.raise_compiler_error(table ~ ' has no column ' ~ name) }}{% endfor -%}
    select
        {% for name in columns %}{{ kwargs.get(name, name) }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    from {{ source_table(table) }} as source
{%- endmacro %}

{# For a site's own SQL: rows that came in no file, from `columns` of a relation. They have the file id 0. #}
{% macro added_rows(table, relation, columns) -%}
    select
        {% for name in contract_columns(table) -%}
            {% set text = 'cast(' ~ (name if name in columns else 'null') ~ ' as varchar)' -%}
            {{ 'coalesce(' ~ text ~ ", '')" if loop.first else text }} as {{ name }},
        {% endfor -%}
        0 as _load_id, 0 as _file_id, row_number() over (order by {{ columns | join(', ') }}) as _line
        {%- for name in loader_columns(table)[3:] %}, {{ no_text() }} as {{ name }}{% endfor %}
    from {{ relation }} as added
{%- endmacro %}

{% macro loader_columns(table) %}
    {% set has_label = table == 'observations' and var('source_has_labels') %}
    {{ return(['_load_id', '_file_id', '_line', '_fault', '_unused'] + (['_label'] if has_label else [])) }}
{% endmacro %}
