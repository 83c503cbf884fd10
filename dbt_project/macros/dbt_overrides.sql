{# Where this project changes what dbt does. #}

{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ var('schema_prefix') }}{{ custom_schema_name or 'staging' }}
{%- endmacro %}

{# A pre-hook. Plain dbt would build without the writer's lock, and leave no record that it had. #}
{% macro require_lock() -%}
    {% if execute and not var('holds_lock', false) -%}
        {{ exceptions.raise_compiler_error('Build this project with `wardcast dbt`, not with dbt alone.') }}
    {%- endif %}
{%- endmacro %}

{# A kept table's comments and contract are settled when it is made, and a change rebuilds everyone. #}
{% macro persist_docs(relation, model, for_relation=true, for_columns=true) -%}
    {% if not is_incremental() %}{% do dbt.persist_docs(relation, model, for_relation, for_columns) %}{% endif %}
{%- endmacro %}

{% macro default__get_assert_columns_equivalent(sql) -%}
    {% if not is_incremental() %}{% do assert_columns_equivalent(sql) %}{% endif %}
{%- endmacro %}

{# Trino infers other kinds of number than DuckDB and PostgreSQL do, and converts them on insert. #}
{% macro trino__format_column(column) -%}
    {% set type = column.dtype | lower -%}
    {% set family = 'number' if type in ('integer', 'bigint', 'decimal', 'double') else type -%}
    {{ return({'name': column.name, 'data_type': family, 'formatted': column.name | lower ~ ' ' ~ family}) }}
{%- endmacro %}

{# A test with `where: rebuilt` reads only the patients of this run, however long the history. #}
{% macro default__get_where_subquery(relation) -%}
    {% if config.get('where') != 'rebuilt' %}{{ return(dbt.default__get_where_subquery(relation)) }}{% endif -%}
    {% set scope = var('schema_prefix') ~ 'staging.scope_patients' -%}
    {% set condition = 'true' if rebuilds_everyone() else 'patient_id in (select patient_id from ' ~ scope ~ ')' -%}
    {{ return('(select * from ' ~ relation ~ ' where ' ~ condition ~ ') as rebuilt') }}
{%- endmacro %}

{# dbt-duckdb reads a seed from the folder that was parsed, which may be another site's. #}
{% macro duckdb__load_csv_rows(model, agate_table) -%}
    {{ return(dbt.duckdb__load_csv_rows(dict(model, root_path=var('project_folder')), agate_table)) }}
{%- endmacro %}
