{% set fates = ['used', 'rejected', 'duplicate', 'superseded', 'not_needed'] %}

{{ replace_scope('owner') }}

with placed as (
    select
        *,
        row_number() over (
            partition by _file_id, _line, owner_kind
            order by
                case disposition
                    {% for fate in fates %}
                        when '{{ fate }}' then {{ loop.index }}
                    {% endfor %}
                end,
                reason nulls first
        ) as place
    from ({{ staged_rows() }}) as staged
)

select
    files.table_name,
    placed.owner_kind,
    placed.disposition,
    placed.reason,
    placed.owner_kind || placed.owner_id as owner,
    count(*) as row_count
from placed
inner join {{ source('raw', 'files') }} as files on placed._file_id = files.file_id
where placed.place = 1
group by files.table_name, placed.owner_kind, placed.disposition, placed.reason, placed.owner_id
