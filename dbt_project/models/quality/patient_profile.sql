{#
    Rows are added and taken back by `copies`, never replaced. So a run writes only what changed,
    and the checks can tell from which hour they must judge again.
#}
{{ config(
    materialized='incremental',
    incremental_strategy='append',
    unlogged=false,
    indexes=[{'columns': ['patient_id']}, {'columns': ['run_id']}]
) }}
{% set facts = 'patient_id, admission_id, hospital, ward, feed, hour_number, weight, level,
    is_rejected' %}
{% set scope = in_scope('patient_id') %}

with spells as (
    select * from {{ ref('place_spells') }}
    where {{ scope }}
),

readings as (
    select
        observations.stay_number,
        observations.concept,
        observations.observed_at,
        observations.available_at,
        observations.is_reported,
        concepts.kind,
        {{ hour_number('observations.available_at') }} as hour_number,
        case
            when observations.disposition = 'rejected' then null
            when concepts.kind = 'coded' then ln(1 + observations.value)
            when observations.value > 0 then ln(observations.value)
        end as level,
        -- Many systems send zero for a value that they lack.
        observations.disposition = 'rejected' or (
            observations.value = 0 and concepts.kind != 'coded'
            and observations.concept not in ('oxygen_flow', 'comorbidity_count', 'eosinophils')
        ) as is_rejected
    from {{ ref('stg_observations') }} as observations
    inner join {{ ref('concepts') }} as concepts on observations.concept = concepts.concept
    where
        observations.disposition in ('used', 'rejected')
        and observations.available_at <= (select clock.as_of from {{ ref('int_as_of') }} as clock)
),

events as (
    select
        stay_number,
        concept as feed,
        hour_number,
        level,
        is_rejected
    from readings

    union all

    select
        stay_number,
        'vital_signs' as feed,
        hour_number,
        null as level,
        false as is_rejected
    from readings
    where
        concept in ('heart_rate', 'respiratory_rate', 'spo2', 'systolic_bp', 'temperature')
        and not is_rejected

    union all

    select
        stay_number,
        'report_delay' as feed,
        hour_number,
        ln(1 + {{ seconds_between('observed_at', 'available_at') }} / 60) as level,
        false as is_rejected
    from readings
    where kind = 'blood' and is_reported

    {% for table, time in [('diagnoses', 'recorded_at'), ('interventions', 'started_at'), ('medications', 'given_at')] %}
        union all

        select
            admissions.stay_number,
            '{{ table }}' as feed,
            {{ hour_number('facts.' ~ time) }} as hour_number,
            null as level,
            false as is_rejected
        from {{ ref('stg_' ~ table) }} as facts
        inner join {{ ref('int_admissions') }} as admissions
            on facts.{{ 'admission_id' if table == 'medications' else 'stay_number' }}
            = admissions.{{ 'admission_id' if table == 'medications' else 'stay_number' }}
        where facts.disposition = 'used' and facts.{{ time }} <= admissions.as_of
    {% endfor %}
),

-- A patient weighs 24 a day, however often they are measured.
hours as (
    select
        stay_number,
        feed,
        hour_number,
        bool_and(is_rejected) as is_rejected,
        cast(floor(avg(floor(1000 * level + 0.5))) as integer) as level,
        least(
            24,
            hour_number
            - lag(hour_number) over (partition by stay_number, feed order by hour_number)
        ) as weight
    from events
    where stay_number is not null
    group by stay_number, feed, hour_number
),

fresh as (
    select
        admissions.patient_id,
        admissions.admission_id,
        hours.feed,
        hours.hour_number,
        hours.weight,
        hours.level,
        hours.is_rejected,
        coalesce(admissions.hospital, '') as hospital,
        coalesce(spells.ward, '') as ward
    from hours
    inner join {{ ref('int_admissions') }} as admissions
        on hours.stay_number = admissions.stay_number
    left join spells
        on
            case when hours.feed = 'vital_signs' then admissions.admission_id end
            = spells.admission_id
            and hours.hour_number >= spells.start_hour and hours.hour_number < spells.end_hour

    {#- Every change to a spell, and so to the census, changes one of these rows. #}
    {% for feed, hour, condition in [
        ('admissions', 'start_hour', "ward = ''"),
        ('discharges', 'leaving_hour', "ward = '' and leaving_hour < " ~ hour_number(end_of_time())),
        ('ward_stays', 'start_hour', "ward != '' and start_hour < end_hour"),
    ] %}
        union all

        select
            patient_id,
            admission_id,
            '{{ feed }}' as feed,
            {{ hour }} as hour_number,
            24 as weight,
            null as level,
            false as is_rejected,
            hospital,
            ward
        from spells
        where {{ condition }}
    {% endfor %}
),

signed as (
    select
        {{ facts }},
        1 as copies
    from fresh
    {% if is_incremental() %}
        union all
        select
            {{ facts }},
            -copies as copies
        from {{ this }}
        where {{ scope }}
    {% endif %}
)

select
    {{ facts }},
    cast({{ 'sum(copies)' if is_incremental() else 'copies' }} as integer) as copies,
    cast({{ var('run_id') }} as integer) as run_id
from signed
{% if is_incremental() %}
    group by {{ facts }}
    having sum(copies) != 0
{% endif %}
