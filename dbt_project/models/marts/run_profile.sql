{% set admissions = ref('admission_features') %}

with newest as (
    select {{ greatest_of(['max(admitted_at)', 'max(ended_at)']) }} as movement_at
    from {{ admissions }}
),

recent_movements as (
    {% for time in ['admitted_at', 'ended_at'] %}
        select {{ time }} as moved_at
        from {{ admissions }}
        where {{ time }} > (select newest.movement_at - interval '14' day from newest)
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

days as (
    {{ with_steps('newest.movement_at', 'newest', 0, 13) }}
),

daily_movements as (
    select count(recent_movements.moved_at) as movements
    from days
    left join recent_movements
        on days.step
        = floor({{ seconds_between('recent_movements.moved_at', 'days.movement_at') }} / 86400)
    group by days.step
)

select
    clock.as_of,
    newest.movement_at as last_movement_at,
    (select {{ median('movements') }} from daily_movements) as usual_daily_movements,
    (select count(*) from {{ admissions }}) as admissions,
    (select count(*) from {{ ref('inpatients') }}) as census,
    (select count(*) - count(admission_id) from {{ ref('int_set_aside_inpatients') }})
    + (select count(*) from {{ ref('int_broken_admission_lines') }}) as unlisted_admissions,
    (select count(quiet_since) from {{ ref('inpatients') }}) as quiet_stays,
    (
        select count(links.overtaken_at) from {{ ref('stg_stay_links') }} as links
        inner join {{ ref('inpatients') }} as inpatients on links.patient_id = inpatients.patient_id
    ) as second_open_stays,
    (
        select min(admitted_at) from {{ ref('inpatients') }}
        where set_aside_reason is null
    ) as longest_inpatient_since
from {{ ref('int_as_of') }} as clock
cross join newest
