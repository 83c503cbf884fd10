with measurements as (
    select
        points.point_id,
        {{ seconds_between('observations.observed_at', 'points.prediction_time') }} as seconds_old,
        {{ reading_of('bmi') }} as bmi,
        {{ reading_of('weight') }} as weight,
        {{ reading_of('height') }} as height
    from {{ ref('int_points') }} as points
    inner join {{ ref('int_observations') }} as observations
        on
            points.patient_id = observations.patient_id
            and {{ in_force('observations', 'points.prediction_time') }}
    where
        observations.concept in ('bmi', 'weight', 'height')
        -- An adult's height does not go out of date.
        and (
            observations.concept = 'height'
            or observations.observed_at >= points.prediction_time - interval '365' day
        )
    group by points.point_id, points.prediction_time, observations.observed_at
),

latest as (
    select
        point_id,
        {{ first_by('bmi', 'seconds_old') }} as charted,
        {{ first_by('weight', 'seconds_old') }} * 10000
        / power({{ first_by('height', 'seconds_old') }}, 2) as computed,
        min(seconds_old) filter (where bmi is not null) as charted_age,
        min(seconds_old) filter (where weight is not null) as computed_age
    from measurements
    group by point_id
)

select
    latest.point_id,
    case
        when
            latest.computed between bounds.lowest and bounds.highest
            and coalesce(latest.computed_age < latest.charted_age, true)
            then {{ round_half_up('latest.computed', 6) }}
        else latest.charted
    end as bmi
from latest
inner join {{ ref('concepts') }} as bounds on bounds.concept = 'bmi'
