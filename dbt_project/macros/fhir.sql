{# The rows of a resource to read again. A change to the locations can alter every encounter. #}
{% macro fhir_rows(table, changed={}, version_column='id', also_all_after=[]) -%}
    {% set rows = stored('fhir', table) -%}
    {% set loads = [last_load_of('fhir', 'location')] + also_all_after -%}
    {{ rows if table == 'encounter' and any_is_new(loads) else rows_to_read(rows, version_column, changed) }}
{%- endmacro %}

{% macro fhir_rows_of_encounters(table, changed={}, version_column='id') -%}
    {{ fhir_rows(table, dict(changed, encounter_id=changed_ids('fhir_encounters')), version_column) }}
{%- endmacro %}

{# A query for the ids in the CTE `ids`, and for the `other` column of the rows whose `own` is one of them. #}
{% macro with_linked(ids, table, own, other) -%}
    select id from {{ ids }}
    union
    select {{ other }} as id from {{ stored('fhir', table) }} as links
    where {{ own }} in (select id from {{ ids }}) and {{ other }} is not null
{%- endmacro %}
