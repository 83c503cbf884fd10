with anchored as (
    select
        admissions.stay_number,
        admissions.point_id,
        admissions.as_of,
        admissions.day_4_ends_at,
        coalesce(
            admissions.ended_at, admissions.quiet_since + interval '{{ quiet_days() }}' day, {{ end_of_time() }}
        ) as stops_at,
        {% if var('population') == 'covid' %}
            case when covid.is_nosocomial = 1 then covid.first_known_at end as nosocomial_at,
        {% else %}
            cast(null as timestamp) as nosocomial_at,
        {% endif %}
        admissions.admitted_at + interval '6' hour as settled_in_at
    from {{ ref('int_admissions') }} as admissions
    left join {{ ref('int_covid_status') }} as covid on admissions.stay_number = covid.stay_number
    where
        coalesce(admissions.age >= 18, true)
        {% if var('population') == 'covid' %}and covid.stay_number is not null{% endif %}
),

series as (
    select
        *,
        coalesce(nosocomial_at, settled_in_at) as anchor_at
    from anchored
)

select
    stay_number,
    'landmark' as kind,
    anchor_at,
    point_id + 2 as first_point_id,
    least(
        cast(floor({{ seconds_between('anchor_at', 'as_of') }} / 86400) as bigint),
        {{ first_step_from('stops_at') }} - 1
    ) as last_step
from series
where anchor_at <= as_of and anchor_at < stops_at

union all

select
    stay_number,
    'day_4' as kind,
    day_4_ends_at as anchor_at,
    {{ day_4_point('series') }} as first_point_id,
    0 as last_step
from series
where day_4_ends_at <= as_of and day_4_ends_at < stops_at

union all

select
    stay_number,
    'current' as kind,
    as_of as anchor_at,
    point_id + 1 as first_point_id,
    0 as last_step
from {{ ref('int_admissions') }}
where ended_at is null
