{{ replace_scope() }}

with followed as (
    select
        points.admission_id,
        points.patient_id,
        points.prediction_time,
        admissions.spell_outcome as outcome,
        {{ seconds_between('points.prediction_time', 'admissions.spell_ended_at') }} / 3600 as hours_to_end,
        {{ event_within(
            48, 'points.prediction_time',
            'admissions.spell_ended_at', 'admissions.spell_outcome', 'admissions.as_of'
        ) }} as next_event
    from {{ ref('int_points') }} as points
    inner join {{ ref('int_admissions') }} as admissions
        on points.stay_number = admissions.stay_number
    where points.kind = 'landmark'
)

select
    admission_id,
    patient_id,
    prediction_time,
    outcome,
    hours_to_end,
    case when next_event not in ('pending', 'unknown') then next_event end as event_48h,
    case when next_event != 'pending' then {{ least_of(['hours_to_end', '48']) }} end as hours_48h
from followed
