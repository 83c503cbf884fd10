-- A newer row that is bad shows the older one to be out of date, so it sets the admission aside.
with versions as (
    select
        *,
        max(_file_id) over (partition by admission_id) as newest_file_id
    from {{ ref('stg_admissions') }}
    where _fault is null and _unused is null
)

select
    admission_id,
    patient_id,
    admitted_at,
    ended_at,
    outcome,
    age,
    admission_type,
    specialty,
    hospital,
    expected_discharge_at,
    row_number() over (order by admission_id) as stay_number
from versions
where disposition = 'used' and _file_id = newest_file_id and {{ in_scope('patient_id') }}
