{{ replace_scope('owner') }}

select
    table_name,
    disposition,
    reason,
    owner_kind || owner_id as owner,
    count(*) as row_count
from ({{ staged_rows() }}) as staged
group by table_name, disposition, reason, owner_kind, owner_id
