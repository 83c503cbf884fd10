with pairs as (
    select distinct
        observed_at,
        available_at
    from {{ ref('stg_observation_text') }}
),

written as (
    select observed_at as time_text from pairs
    union
    select available_at as time_text from pairs
),

typed as (
    select
        time_text,
        {{ read_time('time_text') }} as read_at
    from written
    where time_text is not null
    {{ computed_once() }}
)

select
    time_text,
    read_at,
    {{ is_placeholder_time('time_text') }} as is_placeholder,
    case when read_at is null then {{ time_problem('time_text') }} end as problem,
    {{ known_from('time_text', 'read_at') }} as known_at,
    {{ at_clock_change('time_text', 'read_at') }} as is_at_clock_change
from typed
