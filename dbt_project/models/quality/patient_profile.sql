{#
    Rows are added and taken back by `copies`, never replaced. So a run writes only what changed,
    and the checks can tell from which hour they must judge again.
#}
{{ config(
    materialized='incremental',
    incremental_strategy='append',
    unlogged=false,
    properties={'partitioning': "array['run_id']"},
    indexes=where_needed([{'columns': ['patient_id']}, {'columns': ['run_id'], 'type': 'brin'}])
) }}
{% set facts = 'patient_id, admission_id, hospital, ward, feed, hour_number, weight, level,
    is_rejected' %}
{% set tables = {'diagnoses': 'recorded_at', 'interventions': 'started_at', 'medications': 'given_at'} %}
{% set scope = in_scope('patient_id') %}

with spells as (
    select * from {{ ref('place_spells') }}
    where {{ scope }}
),

sources as (
    {% for kind, feed, condition in [
        ('kind', 'concept', "concepts.kind != 'part'"),
        ("'round'", "'vital_signs'", 'concept in ' ~ quoted_list(news2_signs())),
        ("'delay'", "'report_delay'", "concepts.kind = 'blood'"),
        ("'time'", "'vital_sign_times'", "concept in ('heart_rate', 'respiratory_rate')"),
        ("'time'", "'sampling_times'", "concepts.kind = 'blood'"),
    ] %}
        {{ 'union all' if not loop.first }}
        select
            concept,
            {{ kind }} as kind,
            {{ feed }} as feed
        from {{ ref('concepts') }} as concepts
        where {{ condition }}
    {% endfor %}
    {% for table in tables %}
        union all
        select null as concept, null as kind, '{{ table }}' as feed
    {% endfor %}
),

-- Numbers group and sort several times as fast as names.
feeds as (
    select
        *,
        cast(dense_rank() over (order by feed) as integer) as feed_number,
        kind = 'coded' as is_coded,
        kind = 'round' as is_round,
        kind = 'delay' as is_delay,
        kind = 'time' as is_time,
        -- Many systems send zero for a value that they lack.
        kind != 'coded' and concept not in ('oxygen_flow', 'comorbidity_count', 'eosinophils', 'urine_output')
            as zero_is_missing
    from sources
),

{% set is_rejected = "(observations.disposition = 'rejected' or (observations.value = 0 and feeds.zero_is_missing))" %}
events as (
    select
        observations.stay_number * 1000 + feeds.feed_number as series,
        {{ hour_number(
            'case when feeds.is_time then observations.observed_at else observations.available_at end'
        ) }} as hour_number,
        case
            when feeds.is_round or feeds.is_time then null
            when feeds.is_delay
                then ln(1 + {{ seconds_between('observations.observed_at', 'observations.available_at') }} / 60)
            when observations.disposition = 'rejected' then null
            when feeds.is_coded then ln(1 + observations.value)
            when observations.value > 0 then ln(observations.value)
        end as level,
        not feeds.is_delay and {{ is_rejected }} as is_rejected
    from {{ ref('stg_observations') }} as observations
    inner join feeds on observations.concept = feeds.concept
    where
        observations.disposition in ('used', 'rejected')
        and observations.available_at <= (select clock.as_of from {{ ref('int_as_of') }} as clock)
        and observations.stay_number is not null
        and case
            when feeds.is_delay then observations.is_reported
            when feeds.is_round or feeds.is_time then not {{ is_rejected }}
            else true
        end

    {% for table, time in tables.items() %}
        union all

        select
            admissions.stay_number * 1000 + feeds.feed_number as series,
            {{ hour_number('facts.' ~ time) }} as hour_number,
            null as level,
            false as is_rejected
        from {{ ref('stg_' ~ table) }} as facts
        inner join {{ ref('int_admissions') }} as admissions
            on facts.{{ 'admission_id' if table == 'medications' else 'stay_number' }}
            = admissions.{{ 'admission_id' if table == 'medications' else 'stay_number' }}
        inner join feeds on feeds.feed = '{{ table }}'
        where facts.disposition = 'used' and facts.{{ time }} <= admissions.as_of
    {% endfor %}
),

-- A patient weighs 24 a day, however often they are measured.
hours as (
    select
        series,
        hour_number,
        bool_and(is_rejected) as is_rejected,
        cast(floor(avg(floor(1000 * level + 0.5))) as integer) as level,
        least(
            24, coalesce(hour_number - lag(hour_number) over (partition by series order by hour_number), 24)
        ) as weight
    from events
    group by series, hour_number
),

names as (
    select distinct
        feed,
        feed_number
    from feeds
),

fresh as (
    select
        admissions.patient_id,
        admissions.admission_id,
        names.feed,
        hours.hour_number,
        hours.weight,
        hours.level,
        hours.is_rejected,
        coalesce(admissions.hospital, '') as hospital,
        coalesce(spells.ward, '') as ward
    from hours
    inner join names on hours.series % 1000 = names.feed_number
    inner join {{ ref('int_admissions') }} as admissions
        on (hours.series - hours.series % 1000) = admissions.stay_number * 1000
    left join spells
        on
            case when names.feed = 'vital_signs' then admissions.admission_id end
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
