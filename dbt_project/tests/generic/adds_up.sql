{% test adds_up(model) %}
    select table_name from {{ model }} group by table_name having sum(row_count) != max(rows_in)
{% endtest %}
