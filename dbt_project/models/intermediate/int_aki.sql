-- The NHS England algorithm, applied to the admission's first creatinine.
with earlier as (
    select
        firsts.stay_number,
        case when {{ in_force('results', 'admissions.known_until') }} then results.value end as value,
        {{ seconds_between('results.observed_at', 'firsts.creatinine_at') }} / 86400 as days_earlier,
        {{ changed_at('results', 'admissions.known_until') }} as changed_at
    from {{ ref('int_first_values') }} as firsts
    inner join {{ ref('int_admissions') }} as admissions
        on firsts.stay_number = admissions.stay_number
    inner join {{ ref('int_observations') }} as results
        on
            admissions.patient_id = results.patient_id
            and results.observed_at < firsts.creatinine_at
            and results.observed_at >= firsts.creatinine_at - interval '365' day
            and results.available_at <= admissions.known_until
    where results.concept = 'creatinine'
),

baselines as (
    select
        stay_number,
        min(value) filter (where days_earlier <= 2) as lowest_in_48_hours,
        min(value) filter (where days_earlier < 8) as lowest_in_week,
        {{ median('case when days_earlier >= 8 then value end') }} as median_in_year,
        max(changed_at) as settled_at
    from earlier
    group by stay_number
),

compared as (
    select
        firsts.stay_number,
        firsts.creatinine,
        baselines.settled_at,
        {{ round_half_up(
            'firsts.creatinine / ' ~ least_of(['baselines.lowest_in_week', 'baselines.median_in_year']), 6
        ) }} as ratio,
        {{ excess('firsts.creatinine', 'baselines.lowest_in_48_hours') }} as rise_in_48_hours,
        {{ excess('firsts.creatinine', 'baselines.lowest_in_week') }} as rise_in_week
    from {{ ref('int_first_values') }} as firsts
    left join baselines on firsts.stay_number = baselines.stay_number
    where firsts.creatinine is not null
)

select
    stay_number,
    settled_at,
    case
        when ratio >= 3 or (ratio >= 1.5 and creatinine > 354) then 3
        when ratio >= 2 then 2
        when ratio >= 1.5 or rise_in_48_hours > 26 then 1
        else 0
    end as aki_stage,
    {{ flag('ratio is null') }} as aki_no_baseline,
    {{ flag('ratio < 1.5 and coalesce(rise_in_48_hours, 0) <= 26 and rise_in_week > 26') }}
        as aki_repeat_suggested
from compared
