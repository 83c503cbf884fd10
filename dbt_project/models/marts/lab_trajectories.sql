{{ replace_scope(indexes=[{'columns': ['admission_id']}]) }}

select
    admission_id,
    patient_id,
    concept,
    day,
    {{ exact_mean('value') }} as value
from {{ ref('int_day_4_observations') }}
where concept not in ('fever', 'temperature') and day >= 0
group by admission_id, patient_id, concept, day
