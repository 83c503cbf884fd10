{{ replace_scope('owner') }}

select
    staged.table_name,
    staged.reason,
    files.path as file,
    staged._line as line,
    staged.code,
    staged.failed_subject as subject,
    substr(staged.failed_word, 1, 200) as word,
    coalesce(advice.advice, 'Correct the row in the source system.') as advice,
    staged.owner_kind || staged.owner_id as owner
from ({{ staged_rows() }}) as staged
left join {{ source('raw', 'files') }} as files on staged._file_id = files.file_id
left join {{ ref('rejection_advice') }} as advice on staged.reason = advice.reason
where staged.disposition = 'rejected'
