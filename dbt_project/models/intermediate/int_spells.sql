{{ config(materialized='ephemeral') }}

-- Stays that overlap, or lie within two hours of each other, are one spell in hospital.
with stays as (
    select
        stays.stay_number,
        stays.patient_id,
        stays.admitted_at,
        stays.outcome,
        case when stays.ended_at <= clock.as_of then stays.ended_at else {{ end_of_time() }} end as ended_at
    from {{ ref('stg_stays') }} as stays
    inner join {{ ref('int_as_of') }} as clock on stays.admitted_at <= clock.as_of
),

marked as (
    select
        *,
        {{ flag(
            "admitted_at - interval '2' hour > max(ended_at) over (partition by patient_id"
            ' order by admitted_at, stay_number rows between unbounded preceding and 1 preceding)'
        ) }} as follows_gap
    from stays
),

grouped as (
    select
        *,
        sum(follows_gap) over (partition by patient_id order by admitted_at, stay_number) as gaps
    from marked
),

spells as (
    select
        *,
        min(stay_number) over spell as spell_number,
        nullif(max(ended_at) over spell, {{ end_of_time() }}) as last_ended_at,
        first_value(outcome) over (
            spell order by outcome = 'died' desc, ended_at desc, outcome = 'unknown', stay_number
        ) as last_outcome
    from grouped
    window spell as (partition by patient_id, gaps)
)

-- A transfer for ECMO is an outcome in its own right, wherever the patient goes.
select
    stay_number,
    spell_number,
    case when outcome = 'ecmo_transfer' then nullif(ended_at, {{ end_of_time() }}) else last_ended_at end
        as spell_ended_at,
    case
        when outcome = 'ecmo_transfer' and ended_at < {{ end_of_time() }} then outcome
        when last_ended_at is not null then last_outcome
    end as spell_outcome
from spells
