{#
    A table that every run builds afresh, and that nobody reads meanwhile. dbt's `table` builds a
    copy, renames two tables and drops one, which takes longer than a day's query.
#}
{% materialization work_table, default %}
    {% set relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {% set can_replace = target.type == 'duckdb' and not config.get('contract').enforced %}

    {{ run_hooks(pre_hooks) }}
    {% if existing and not (can_replace and existing.is_table) %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}
    {% call statement('main') %}
        {% if can_replace %}
            create or replace table {{ relation }} as ({{ sql }})
        {% else %}
            {{ create_table_as(false, relation, sql) }}
        {% endif %}
    {% endcall %}
    {% do create_indexes(relation) %}
    {{ run_hooks(post_hooks) }}
    {% do adapter.commit() %}
    {{ return({'relations': [relation]}) }}
{% endmaterialization %}
