{# Kept between runs, because these rows are staged with a patient who may never be rebuilt again. #}
{{ replace_scope(indexes=[{'columns': ['admission_id']}]) }}

select
    patient_id,
    claimed_admission_id as admission_id,
    concept,
    observed_at,
    available_at,
    _file_id
from {{ ref('stg_observations') }}
where disposition = 'rejected' and claimed_admission_id is not null and concept in {{ quoted_list(news2_concepts()) }}
