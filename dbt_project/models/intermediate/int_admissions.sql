-- Publishing reads this, perhaps after a crash of the server has emptied the unlogged tables.
{{ config(unlogged=false) }}

with known as (
    select
        stays.stay_number,
        stays.admission_id,
        stays.patient_id,
        stays.hospital,
        stays.admitted_at,
        stays.admission_type,
        stays.specialty,
        stays.expected_discharge_at,
        patients.male,
        patients.ethnicity,
        patients.display_id,
        clock.as_of,
        {{ local_date('stays.admitted_at') }} as admitted_on,
        case when stays.ended_at <= clock.as_of then stays.ended_at end as ended_at,
        case when stays.ended_at <= clock.as_of then stays.outcome end as outcome,
        coalesce(
            floor((
                {{ date_number(local_date('stays.admitted_at')) }}
                - {{ date_number('patients.birth_date') }}
            ) / 10000),
            stays.age
        ) as recorded_age
    from {{ ref('stg_stays') }} as stays
    inner join {{ ref('int_as_of') }} as clock on stays.admitted_at <= clock.as_of
    left join {{ ref('stg_patients') }} as patients
        on stays.patient_id = patients.patient_id and patients.disposition = 'used'
),

end_of_life as (
    select
        stay_number,
        min(started_at) as started_at
    from {{ ref('int_end_of_life_care') }}
    group by stay_number
),

dated as (
    select
        known.*,
        -- De-identified data gives those over 89 an age of about 300.
        {{ flag('known.recorded_age between 290 and 320') }} as age_masked,
        -- What becomes known at the moment of discharge, such as coding, comes too late.
        coalesce(known.ended_at - interval '1' second, known.as_of) as known_until,
        {{ local_to_utc("cast(known.admitted_on as timestamp) + interval '5' day") }}
            as day_4_ends_at,
        case
            when end_of_life.started_at <= known.as_of then end_of_life.started_at
        end as end_of_life_at
    from known
    left join end_of_life on known.stay_number = end_of_life.stay_number
)

select
    *,
    -- The stay's other prediction times are numbered upwards from this one.
    stay_number * 100000 as point_id,
    case
        when age_masked = 1 then 90
        when recorded_age between 0 and 125 then recorded_age
    end as age
from dated
