-- Publishing reads this, perhaps after a crash of the server has emptied the unlogged tables.
{{ config(unlogged=false) }}

-- A merged record gives what the surviving one lacks.
with patients as (
    select
        coalesce(people.person_id, records.patient_id) as patient_id,
        {% for column in ['birth_date', 'male', 'ethnicity', 'display_id'] %}
            coalesce(
                max(case when coalesce(people.person_id, records.patient_id) = records.patient_id then records.{{ column }} end),
                max(records.{{ column }})
            ) as {{ column }}{{ ',' if not loop.last }}
        {% endfor %}
    from {{ ref('stg_patients') }} as records
    left join {{ ref('stg_people') }} as people
        on records.patient_id = people.patient_id and people.admission_id is null
    where records.disposition = 'used'
    group by coalesce(people.person_id, records.patient_id)
),

known as (
    select
        stays.stay_number,
        stays.admission_id,
        stays.patient_id,
        stays.hospital,
        stays.admitted_at,
        stays.admission_type,
        stays.specialty,
        stays.expected_discharge_at,
        stays.has_unreadable_death,
        stays.is_age_range,
        spells.spell_number,
        spells.spell_ended_at,
        spells.spell_outcome,
        patients.male,
        patients.ethnicity,
        patients.display_id,
        clock.as_of,
        {{ local_date('stays.admitted_at') }} as admitted_on,
        case when stays.ended_at <= clock.as_of then stays.ended_at end as ended_at,
        case when stays.ended_at <= clock.as_of then stays.outcome end as outcome,
        case
            when entries.last_entry_at <= clock.as_of - interval '{{ quiet_days() }}' day then entries.last_entry_at
        end as quiet_since,
        case when {{ is_possible_age('stays.age') }} then stays.age end as stated_age,
        case
            -- These can be real birthdays, but are also what a zero becomes.
            when
                stays.age is null
                or patients.birth_date not in (date '1960-01-01', date '1969-12-31', date '1970-01-01')
                then floor((
                    {{ date_number(local_date('stays.admitted_at')) }}
                    - {{ date_number('patients.birth_date') }}
                ) / 10000)
        end as age_from_birth
    from {{ ref('stg_stays') }} as stays
    inner join {{ ref('int_spells') }} as spells on stays.stay_number = spells.stay_number
    cross join {{ ref('int_as_of') }} as clock
    left join {{ ref('int_last_entries') }} as entries on stays.stay_number = entries.stay_number
    left join patients on stays.patient_id = patients.patient_id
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
        case
            -- Placeholders are many, and far likelier than such an age when the stated one differs.
            when known.age_from_birth > 110 and known.stated_age is not null then known.stated_age
            when {{ is_possible_age('known.age_from_birth') }} then known.age_from_birth
            else known.stated_age
        end as recorded_age,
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
    case when {{ is_masked_age('recorded_age') }} then 90 else recorded_age end as age,
    {{ flag(
        is_masked_age('recorded_age') ~ ' or (is_age_range and recorded_age is not null'
        ' and recorded_age is distinct from age_from_birth)'
    ) }} as age_masked
from dated
