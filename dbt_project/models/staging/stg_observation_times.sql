with written as (
    select distinct observed_at as time_text from {{ ref('stg_observation_text') }}
    where observed_at is not null
    union
    select distinct available_at as time_text from {{ ref('stg_observation_text') }}
    where available_at is not null
),

typed as (
    select
        time_text,
        {{ read_time('time_text') }} as read_at
    from written
    {{ computed_once() }}
)

select
    time_text,
    read_at,
    {{ known_from('time_text', 'read_at') }} as known_at,
    {{ at_clock_change('time_text', 'read_at') }} as is_at_clock_change
from typed
