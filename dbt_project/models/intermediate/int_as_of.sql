select
    coalesce(
        {{ time_variable('requested_as_of') }},
        {{ greatest_of([time_variable('published_as_of'), 'max(newest_at)']) }}
    ) as as_of
from {{ ref('stg_patient_events') }}
