select
    patient_id,
    'patient:' || patient_id as owner
from {{ ref('scope_patients') }}

union all

select
    null as patient_id,
    'admission:' || admission_id as owner
from {{ ref('scope_admissions') }}

union all

select
    null as patient_id,
    'wards:' as owner
