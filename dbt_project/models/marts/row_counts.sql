{{ replace_scope('owner') }}

with staged as (
    select
        case when _file_id = 0 then 'site__' || table_name else table_name end as table_name,
        disposition,
        reason,
        owner_kind,
        owner_id
    from ({{ staged_rows() }}) as staged
)

select
    table_name,
    disposition,
    reason,
    owner_kind || owner_id as owner,
    count(*) as row_count
from staged
group by table_name, disposition, reason, owner_kind, owner_id
