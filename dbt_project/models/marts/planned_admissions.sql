{{ replace_scope(indexes=[{'columns': ['planned_at']}]) }}

select
    admission_id,
    patient_id,
    hospital,
    -- Midnight stands for a date alone, and most planned patients come in the morning.
    case
        when length({{ date_if_midnight('admitted_text') }}) = 10 then admitted_at + interval '9' hour
        else admitted_at
    end as planned_at
from {{ ref('stg_admission_rows') }}
where
    status = 'planned' and is_last_version and disposition = 'not_needed'
    and patient_id is not null and admitted_at is not null
