{# Which patients a run rebuilds, and how their rows replace the earlier ones. #}

{% macro rebuilds_everyone() %}{{ return(var('published_load_id', none) is none) }}{% endmacro %}

{% macro is_new(load_id='_load_id') -%}
    {{ 'true' if rebuilds_everyone() else load_id ~ ' > ' ~ var('published_load_id') }}
{%- endmacro %}

{# Whether this run rebuilds the patient, or the admission, in `column`. #}
{% macro in_scope(column, kind='patient') -%}
    {% set scope = ref('scope_' ~ kind ~ 's') -%}
    {% if rebuilds_everyone() %}true
    {%- else %}{{ column }} in (select scope.{{ kind }}_id from {{ scope }} as scope){% endif %}
{%- endmacro %}

{# The longest chain of merged records that is followed. #}
{% macro most_merges() %}{{ return(6) }}{% endmacro %}

{#
    `rows` with the id of the person's surviving record as `person_id`. A row that names an admission
    follows it to the patient who now has it.
#}
{% macro with_person_id(rows) -%}
    select {{ rows }}.*, coalesce(moved.person_id, merged.person_id, {{ rows }}.patient_id) as person_id
    from {{ rows }}
    left join {{ ref('stg_people') }} as merged on {{ rows }}.patient_id = merged.patient_id and merged.admission_id is null
    left join {{ ref('stg_people') }} as moved
        on {{ rows }}.patient_id = moved.patient_id and {{ rows }}.admission_id = moved.admission_id
{%- endmacro %}

{# The rows in scope of a contract table that has both ids, with `person_id`. #}
{% macro rows_of_people(table) -%}
    (
        with scoped as (select * from {{ contract_table(table) }} as source where {{ in_scope('patient_id') }})
        {{ with_person_id('scoped') }}
    )
{%- endmacro %}

{# Trino has no index of patients, but skips the data files that a list of numbers rules out. #}
{% macro in_files_of(patients) -%}
    {% if target.type != 'trino' %}{{ return('true') }}{% endif -%}
    {% set query -%}
        select distinct _file_id from {{ ref('scope_observation_files') }} where patient_id in ({{ patients }})
    {%- endset -%}
    {% if rebuilds_everyone() or not execute %}true
    {%- else %}_file_id in ({{ (run_query(query).columns[0] | map('int') | list or [0]) | join(', ') }}){% endif %}
{%- endmacro %}

{% macro in_files_of_scope() %}{{ in_files_of('select patient_id from ' ~ ref('scope_patients')) }}{% endmacro %}

{# The files of everyone who has had a result that has also been under a patient in scope. #}
{% macro in_files_of_moved() -%}
    {% set moved = ref('scope_moved_observations') -%}
    {{ in_files_of(
        'select patient_id from ' ~ moved ~ ' where observation_id in (select observation_id from ' ~ moved
        ~ ' where ' ~ in_scope('patient_id') ~ ')'
    ) }}
{%- endmacro %}

{#
    Keeps a table from run to run, replacing the rows of those in scope. dbt's own delete+insert
    would leave the rows of a patient who no longer has any.
#}
{% macro replace_scope(column='patient_id', indexes=[]) -%}
    {% do ref('scope_owners' if column == 'owner' else 'scope_patients') -%}
    {{ config(
        materialized='incremental',
        incremental_strategy='append',
        unlogged=false,
        indexes=where_needed([{'columns': [column]}] + indexes),
        pre_hook="{{ delete_scope('" ~ column ~ "') }}"
    ) }}
{%- endmacro %}

{% macro delete_scope(column) -%}
    {% set scope = ref('scope_owners' if column == 'owner' else 'scope_patients') -%}
    {% if is_incremental() -%}
        delete from {{ this }} where {{ column }} in (select {{ column }} from {{ scope }})
    {%- endif %}
{%- endmacro %}
