{{ config(materialized='table', schema='marts', unlogged=false, persist_docs={'relation': true, 'columns': true}) }}

{% set withdrawn = 'file_id in (' ~ (var('withdrawn_files') or [0]) | join(', ') ~ ')' %}

with files as (
    select
        table_name,
        sum(rows_read + rows_withdrawn) as rows_in,
        sum(rows_read - rows_stored - rows_forgotten) as unchanged,
        sum(rows_forgotten) as forgotten,
        sum(case when {{ withdrawn }} then rows_stored + rows_withdrawn else 0 end) as withdrawn
    from {{ source('raw', 'files') }}
    group by table_name
),

fates as (
    select
        table_name,
        'duplicate' as disposition,
        'unchanged' as reason,
        unchanged as row_count
    from files
    union all
    select
        table_name,
        'not_needed' as disposition,
        'load_withdrawn' as reason,
        withdrawn as row_count
    from files
    union all
    select
        table_name,
        'not_needed' as disposition,
        'forgotten' as reason,
        forgotten as row_count
    from files
    {% set staged = ref('input_row_counts') %}
    {% for table, kind in var('input_tables').items() %}
        union all
        {% if kind == 'site_sql' %}
            {{ fates_through_site_sql(table, staged) }}
        {% elif kind %}
            select
                table_name,
                disposition,
                reason,
                row_count
            from {{ staged }}
            where table_name = '{{ table }}' and owner_kind = '{{ kind }}:'
        {% else %}
            select
                '{{ table }}',
                case when _fault is null then 'used' else 'rejected' end,
                coalesce(_fault, 'looked_up'),
                count(*)
            from {{ stored(var('source'), table) }} as looked_up
            group by _fault
        {% endif %}
    {% endfor %}
)

select
    files.table_name,
    fates.disposition,
    fates.reason,
    cast(sum(fates.row_count) as bigint) as row_count,
    cast(files.rows_in as bigint) as rows_in
from files
inner join fates on files.table_name = fates.table_name
group by files.table_name, fates.disposition, fates.reason, files.rows_in
having sum(fates.row_count) != 0
