select
    patient_id,
    null as admission_id,
    'patient:' || patient_id as owner
from {{ ref('scope_patients') }}

union all

select
    null as patient_id,
    admission_id,
    'admission:' || admission_id as owner
from {{ ref('scope_admissions') }}

union all

select
    null as patient_id,
    null as admission_id,
    'wards:' as owner
