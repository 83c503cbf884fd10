{{ replace_scope() }}

with followed as (
    select
        points.admission_id,
        points.patient_id,
        points.prediction_time,
        admissions.spell_outcome as outcome,
        {{ seconds_between('points.prediction_time', 'admissions.spell_ended_at') }} / 3600 as hours_to_end,
        -- Deaths and discharges are known sooner than survival, so early events would bias a fit.
        points.prediction_time + interval '48' hour <= admissions.as_of as is_known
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
    case
        when not is_known then null
        when hours_to_end is null or hours_to_end > 48 then 'censored'
        when outcome = 'died' then 'death'
        when outcome = 'alive' then 'discharge'
        when outcome = 'ecmo_transfer' then 'ecmo_transfer'
    end as event_48h,
    case when is_known then {{ least_of(['hours_to_end', '48']) }} end as hours_48h
from followed
