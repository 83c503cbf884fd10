{# A concept and the site's own value for it, as labels for `meaning_among`. #}
{% macro omop_meaning(concept_id, source_value, meanings) -%}
    {{ meaning_among('omop', joined(["'concept:'", concept_id, "'|'", source_value]), meanings) }}
{%- endmacro %}

{% macro omop_time(prefix) %}coalesce({{ prefix }}_datetime, substr({{ prefix }}_date, 1, 10)){% endmacro %}

{# The model has midnight stand for an unknown time of day. #}
{% macro omop_is_midnight(time) %}(length({{ time }}) = 10 or {{ time }} like '% 00:00:00'){% endmacro %}

{% macro omop_date_if_midnight(time) -%}
    case when {{ omop_is_midnight(time) }} then substr({{ time }}, 1, 10) else {{ time }} end
{%- endmacro %}

{# A visit must have an end, so one in progress has the date of the extract and this type. #}
{% macro omop_end(prefix) -%}
    case when coalesce({{ prefix }}_type_concept_id, '') != '32220' then {{ omop_time(prefix ~ '_end') }} end
{%- endmacro %}

{# Whether a visit starts and ends at midnight, as in a database that has kept no times of day. #}
{% macro omop_is_timeless(prefix) -%}
    coalesce({{ omop_is_midnight(omop_time(prefix ~ '_start')) }} and {{ omop_is_midnight(omop_end(prefix)) }}, false)
{%- endmacro %}

{# `time` as a bare date if it is the midnight of a visit that has no times. #}
{% macro omop_time_within(visit, time) -%}
    case when {{ visit }}.is_timeless then {{ omop_date_if_midnight(time) }} else {{ time }} end
{%- endmacro %}

{% macro omop_absence(rows) %}when {{ rows }}._absent is not null then 'absent_from_snapshot'{% endmacro %}

{% macro omop_concepts() %}{{ current_rows('omop', 'concept', ['concept_id'], may_be_absent=false) }}{% endmacro %}

{% macro omop_care_sites() %}{{ current_rows('omop', 'care_site', ['care_site_id']) }}{% endmacro %}

{% macro omop_care_site_name(site) -%}
    coalesce({{ site }}.care_site_name, {{ site }}.care_site_source_value, {{ site }}.care_site_id)
{%- endmacro %}
