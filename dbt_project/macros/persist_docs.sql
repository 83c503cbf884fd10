{# A kept table keeps its comments, and a change to a description rebuilds everyone. #}
{% macro persist_docs(relation, model, for_relation=true, for_columns=true) -%}
    {% if model.config.materialized != 'incremental' or rebuilds_everyone() -%}
        {% do dbt.persist_docs(relation, model, for_relation, for_columns) %}
    {%- endif %}
{%- endmacro %}
