{#
    The newest event that others confirm, since one mistyped year would move every score there.
    A day is confirmed when it and the two before it hold a weight of three, or of four after a
    year of silence, since one row can give both an admission and a round. Doses never count, as they
    are often charted ahead.
#}
{% set nearby_days = 2 %}
{% set enough = 3 %}

with observed as (
    select
        patient_id,
        case when is_reported then available_at else observed_at end as happened_at
    from {{ ref('stg_observations') }}
    where
        (disposition = 'used' or reason = 'cancellation')
        and {{ time_variable('requested_as_of') }} is null
),

events as (
    -- A round has many rows but one time. A patient's day counts for two times at most.
    select
        max(happened_at) as happened_at,
        case when min(happened_at) < max(happened_at) then 2 else 1 end as weight
    from observed
    group by patient_id, cast(happened_at as date)

    union all

    select
        admitted_at as happened_at,
        2 as weight
    from {{ ref('stg_stays') }}

    union all

    -- A short stay's two times come from one row, so they do not confirm each other.
    select
        ended_at as happened_at,
        max({{ flag("admitted_at < ended_at - interval '" ~ (nearby_days + 1) ~ "' day") }}) as weight
    from {{ ref('stg_stays') }}
    group by ended_at

    {% for table, time in [
        ('diagnoses', 'recorded_at'), ('interventions', 'started_at'), ('ward_stays', 'started_at')
    ] %}
        union all

        select
            {{ time }} as happened_at,
            0 as weight
        from {{ ref('stg_' ~ table) }}
        where disposition = 'used'
    {% endfor %}

    union all

    select
        {{ time_variable('published_as_of') }} as happened_at,
        {{ enough + 1 }} as weight
),

dated as (
    select
        *,
        {{ day_number('happened_at') }} as day_number
    from events
    where not {{ beyond_clock('happened_at') }}
),

days as (
    select
        day_number,
        max(happened_at) as newest_at,
        sum(weight) as weight
    from dated
    group by day_number
),

weighed as (
    select
        *,
        sum(weight) over (
            order by day_number range between {{ nearby_days }} preceding and current row
        ) as nearby_weight,
        count(*) over (
            order by day_number range between 366 preceding and {{ nearby_days + 1 }} preceding
        ) as earlier_days
    from days
),

confirmed as (
    select
        {{ nearby_days }} + coalesce(
            max(case
                when weight > 0 and nearby_weight >= {{ enough }} + {{ flag('earlier_days = 0') }} then day_number
                -- An event within two days of the clock needs no other events to confirm it.
                when day_number + {{ nearby_days }} >= {{ day_number(time_variable('clock')) }} then day_number
            end),
            -- With too few events to confirm any day, only the earliest cannot be a mistyped future date.
            min(case when weight >= 2 then day_number end)
        ) as last_day
    from weighed
),

candidates as (
    select days.newest_at from days
    inner join confirmed on days.day_number <= confirmed.last_day

    union all

    -- A finished study's last stays can come long after its last observation. With nobody in
    -- hospital, following them adds no scores.
    select stays.ended_at as newest_at from {{ ref('stg_stays') }} as stays
    inner join confirmed on {{ day_number('stays.admitted_at') }} <= confirmed.last_day + 3650
    where
        stays.ended_at < stays.admitted_at + interval '365' day
        and not {{ beyond_clock('stays.ended_at') }}
        and not exists (
            select 1 from {{ ref('stg_stays') }} as others
            where others.ended_at is null
        )
),

newest as (
    select {{ greatest_of([time_variable('published_as_of'), 'max(newest_at)']) }} as event_at
    from candidates
),

everything as (
    select max(newest_at) as event_at from days
)

select
    coalesce({{ time_variable('requested_as_of') }}, newest.event_at) as as_of,
    case
        when {{ time_variable('requested_as_of') }} is null and everything.event_at > newest.event_at
            then everything.event_at
    end as stray_at
from newest
cross join everything
