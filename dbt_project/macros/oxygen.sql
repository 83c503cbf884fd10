{# The value of an oxygen entry that could not be read. No real device, flow or FiO2 is negative. #}
{% macro unreadable() %}-1{% endmacro %}

{# Aggregate: a flow or FiO2 among simultaneous entries. One that can be read comes first. #}
{% macro oxygen_entry_of(concept) -%}
    coalesce(
        {{ exact_mean("case when concept = '" ~ concept ~ "' and value >= 0 then value end") }},
        {{ pivoted(concept, 'value') }}
    )
{%- endmacro %}
