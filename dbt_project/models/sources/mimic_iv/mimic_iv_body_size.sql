select
    omr.subject_id as patient_id,
    coalesce(measures.code, omr.result_name) as code,
    omr.result_value as value,
    omr.chartdate as observed_at,
    cast(null as varchar) as admission_id,
    measures.unit,
    cast(null as varchar) as available_at,
    omr._load_id,
    omr._file_id,
    omr._line,
    omr._fault,
    case when measures.code is null and omr._fault is null then 'item_not_needed' end as _unused
from {{ stored('mimic_iv', 'omr') }} as omr
left join (
    values
    ('Weight (Lbs)', 'weight', 'lb'),
    ('Height (Inches)', 'height', 'in'),
    ('BMI (kg/m2)', 'bmi', 'kg/m2'),
    ('BMI', 'bmi', 'kg/m2')
) as measures (result_name, code, unit) on omr.result_name = measures.result_name
