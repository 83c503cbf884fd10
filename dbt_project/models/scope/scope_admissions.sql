select admission_id
from {{ ref('scope_changed_admissions') }}

union

select admission_id
from {{ contract_table('admissions') }} as source
where {{ in_scope('patient_id') }}

union

select admission_id
from {{ contract_table('admissions') }} as source
where patient_id is null and {{ in_scope("''") }}
