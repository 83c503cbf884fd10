{% set outside_every_cohort %}
    when points.age < 18 then 'under 18'
    when end_of_life.point_id is not null then 'on end-of-life care'
{% endset %}

with steps as (
    {{ with_steps('series.*', ref('int_series') ~ ' as series', 0, 'series.last_step') }}
),

points as (
    select
        steps.stay_number,
        steps.kind,
        admissions.admission_id,
        admissions.patient_id,
        admissions.admitted_at,
        admissions.age,
        steps.first_point_id + steps.step as point_id,
        steps.anchor_at + steps.step * interval '24' hour as prediction_time,
        case when steps.kind = 'landmark' then steps.step end as landmark_number
    from steps
    inner join {{ ref('int_admissions') }} as admissions
        on steps.stay_number = admissions.stay_number
    where steps.kind != 'day_4'
),

covid as (
    select
        points.point_id,
        bool_or(evidence.stay_number = points.stay_number) as in_this_stay,
        bool_or(evidence.admitted_at < points.admitted_at) as in_earlier_stay
    from points
    inner join {{ ref('int_covid_evidence') }} as evidence
        on
            points.patient_id = evidence.patient_id
            and {{ in_force('evidence', 'points.prediction_time') }}
    group by points.point_id
),

end_of_life as (
    select distinct points.point_id
    from points
    inner join {{ ref('int_end_of_life_care') }} as care
        on
            points.stay_number = care.stay_number
            and points.prediction_time >= care.started_at and points.prediction_time < care.ended_at
),

judged as (
    select
        points.point_id,
        points.stay_number,
        points.admission_id,
        points.patient_id,
        points.kind,
        points.prediction_time,
        points.landmark_number,
        {{ flag('covid.in_this_stay and not covid.in_earlier_stay') }} as has_covid,
        {{ flag('end_of_life.point_id is not null') }} as end_of_life_care,
        case {{ outside_every_cohort }} end as dynamic_stay_ineligible_reason,
        case
            {{ outside_every_cohort }}
            {% if var('population') == 'covid' %}
                when not coalesce(covid.in_this_stay, false) then 'no positive test or diagnosis of COVID-19'
                when covid.in_earlier_stay then 'not the first stay with COVID-19'
            {% endif %}
            when points.prediction_time < points.admitted_at + interval '6' hour
                then 'in hospital for under six hours'
        end as ineligible_reason
    from points
    left join covid on points.point_id = covid.point_id
    left join end_of_life on points.point_id = end_of_life.point_id
)

select *
from judged
where kind = 'current' or ineligible_reason is null
