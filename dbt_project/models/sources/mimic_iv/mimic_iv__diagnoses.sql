select
    subject_id as patient_id,
    coalesce('ICD' || icd_version || ':', '') || icd_code as code,
    hadm_id as admission_id,
    cast(null as varchar) as recorded_at,
    cast(null as varchar) as status,
    _load_id,
    _file_id,
    _line,
    _fault,
    cast(null as varchar) as _unused
from {{ stored('mimic_iv', 'diagnoses_icd') }} as diagnoses_icd
