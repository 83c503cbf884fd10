{# A concept and the site's own value for it, as labels for `meaning_among`. #}
{% macro omop_meaning(concept_id, source_value, meanings) -%}
    {{ meaning_among('omop', joined(["'concept:'", concept_id, "'|'", source_value]), meanings) }}
{%- endmacro %}

{# A concept, its name and the site's own value, as labels for `meaning_of`. Null if there is none. #}
{% macro omop_labels(concept_id, source_value, name='cast(null as varchar)') -%}
    nullif(concat_ws(
        '|', 'concept:' || nullif({{ concept_id }}, '0'),
        case when {{ concept_id }} != '0' then {{ name }} end, {{ source_value }}
    ), '')
{%- endmacro %}

{% macro omop_visit_class(visits) -%}
    {{ encounter_class('omop', omop_labels(visits ~ '.visit_concept_id', visits ~ '.visit_source_value')) }}
{%- endmacro %}

{# OMOP writes midnight for an unknown time of day, so such a time is read as a date alone. #}
{% macro omop_time(prefix) -%}
    case
        when {{ prefix }}_datetime is null or {{ is_placeholder_time(prefix ~ '_datetime') }}
            then substr({{ prefix }}_date, 1, 10)
        else {{ date_if_midnight(prefix ~ '_datetime') }}
    end
{%- endmacro %}

{# A visit must have an end, so one in progress has the date of the extract and this type. #}
{% macro omop_end(prefix) -%}
    case when coalesce({{ prefix }}_type_concept_id, '') != '32220' then {{ omop_time(prefix ~ '_end') }} end
{%- endmacro %}

{% macro omop_absence(rows) %}when {{ rows }}._absent is not null then 'absent_from_snapshot'{% endmacro %}

{% macro omop_concepts() %}{{ current_rows('omop', 'concept', ['concept_id'], may_be_absent=false) }}{% endmacro %}

{% macro omop_care_sites() %}{{ current_rows('omop', 'care_site', ['care_site_id']) }}{% endmacro %}

{% macro omop_care_site_name(site) -%}
    coalesce({{ site }}.care_site_name, {{ site }}.care_site_source_value, {{ site }}.care_site_id)
{%- endmacro %}

{# The rows of a table to read again. A change to the vocabulary can alter them all. #}
{% macro omop_rows(table, changed={}, has_versions=true, also_all_after=[]) -%}
    {% set rows = stored('omop', table) -%}
    {% set loads = [last_load_of('omop', 'concept')] + also_all_after -%}
    {{ rows if any_is_new(loads) else rows_to_read(rows, table ~ '_id' if has_versions, changed) }}
{%- endmacro %}

{% macro omop_rows_of_visits(table, changed={}, has_versions=true, also_all_after=[]) -%}
    {{ omop_rows(table, dict(changed, visit_occurrence_id=changed_ids('omop_visits')), has_versions, also_all_after) }}
{%- endmacro %}
