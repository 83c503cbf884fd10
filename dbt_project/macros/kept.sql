{#
    A source's contract tables are kept from run to run. A run reads again only the input lines
    whose rows may differ, and their rows replace the earlier ones.
#}

{% macro keep_by_line(table) -%}
    {% set owners = {
        'admissions': ['admission_id', 'patient_id'], 'observations': ['patient_id', 'observation_id'],
        'ward_stays': ['admission_id'], 'medications': ['admission_id'], 'wards': [],
    }.get(table, ['patient_id']) -%}
    {% set indexes = [{'columns': ['_file_id', '_line']}, {'columns': ['_load_id']}] -%}
    {% for name in owners %}{% do indexes.append({'columns': [name]}) %}{% endfor -%}
    {{ keep_by(['_file_id', '_line'], indexes) if can_read_changes() }}
{%- endmacro %}

{% macro keep_by(key, indexes) -%}
    {{ config(
        materialized='incremental', incremental_strategy='delete+insert', unique_key=key, unlogged=false,
        indexes=where_needed(indexes)
    ) }}
{%- endmacro %}

{# Following versions and links takes more stages than Trino allows. Observations have none to follow. #}
{% macro can_read_changes() %}{{ return(target.type != 'trino' or model.name.endswith('__observations')) }}{% endmacro %}

{% macro reads_changes() %}{{ return(can_read_changes() and is_incremental() and not rebuilds_everyone()) }}{% endmacro %}

{# Whether any of these SQL values is the number of a load since the last publication. #}
{% macro any_is_new(loads) -%}
    {% if not (execute and reads_changes()) %}{{ return(true) }}{% endif -%}
    {{ return(run_query('select 1 where ' ~ is_new(greatest_of(loads))) | length > 0) }}
{%- endmacro %}

{#
    The stored `rows` to read again: new ones, and those whose column is among the values that its
    query in `changed` gives. With `version_column`, also every row that shares that with them.
#}
{% macro rows_to_read(rows, version_column=none, changed={}) -%}
    {% if not reads_changes() %}{{ return(rows) }}{% endif -%}
    {% set touched -%}
        (
            select * from {{ rows }} as fresh where {{ is_new() }}
            {%- for column, values in changed.items() %}
                union all
                select * from {{ rows }} as earlier where not {{ is_new() }} and {{ column }} in ({{ values }})
            {%- endfor %}
        )
    {%- endset -%}
    {% if not version_column -%}
        {% if changed | length > 1 %}{{ exceptions.raise_compiler_error('A row would be read twice.') }}{% endif -%}
        {{ return(touched) }}
    {%- endif -%}
    (
        with touched as (select distinct {{ version_column }} as id from {{ touched }} as touched)
        select * from {{ rows }} as versions where {{ version_column }} in (select id from touched)
        union all
        select * from {{ rows }} as unnamed
        where {{ version_column }} is null and exists (select 1 from touched where id is null)
    )
{%- endmacro %}

{# A query for `column` of the stored rows that are new. #}
{% macro new_values(source_name, table, column) -%}
    select {{ column }} from {{ stored(source_name, table) }} as fresh where {{ is_new() }}
{%- endmacro %}

{# A condition that a first build leaves out. #}
{% macro if_reading_changes(condition) %}{{ condition if reads_changes() else 'true' }}{% endmacro %}

{#
    A kept look-up table, from `rows` by `id`. Only those that differ are written, with their run,
    so that an inpatient's daily new version does not have all their results read again.
#}
{% macro changed_answers(rows, columns) -%}
    {{ keep_by('id', [{'columns': ['id']}, {'columns': ['admission_id']}, {'columns': ['changed_in']}]) }}
    select *, cast({{ var('run_id') }} as bigint) as changed_in
    from (
        select id, {{ columns | join(', ') }} from {{ rows }}
        {% if is_incremental() -%}
            except
            select id, {{ columns | join(', ') }} from {{ this }} where id in (select id from {{ rows }})
        {%- endif %}
    ) as answers
{%- endmacro %}

{% macro changed_ids(model) -%}
    select looked_up.id from {{ ref(model) }} as looked_up where {{ is_new('looked_up.changed_in') }}
{%- endmacro %}
