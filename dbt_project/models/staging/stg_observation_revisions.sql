{{ config(pre_hook="{{ join_by_hashing() }}") }}

with suspect_times as (
    select
        patient_id,
        observed_at
    from {{ ref('stg_observation_readings') }}
    where concept in ('systolic_bp', 'diastolic_bp') and problem is null and not is_cancelled
    group by patient_id, observed_at
    having
        max(case when concept = 'diastolic_bp' then value end)
        > min(case when concept = 'systolic_bp' then value end)
),

suspects as (
    select readings.* from {{ ref('stg_observation_readings') }} as readings
    inner join suspect_times
        on
            readings.patient_id = suspect_times.patient_id
            and readings.observed_at = suspect_times.observed_at
    where readings.concept in ('systolic_bp', 'diastolic_bp') and readings.key_hash is not null
),

versions as (
    {{ observation_versions('suspects') }}

    union all

    select
        {{ revisable_columns('totals') }},
        value,
        superseded_at,
        null as version_fate
    from {{ ref('stg_gcs_totals') }} as totals
),

pressures as (
    select
        patient_id,
        observed_at,
        concept,
        available_at,
        value,
        coalesce(superseded_at, {{ end_of_time() }}) as superseded_at
    from versions
    where
        concept in ('systolic_bp', 'diastolic_bp')
        and problem is null and not is_cancelled and version_fate is null
),

-- A diastolic pressure is judged by the systolic one that stood when it was reported.
ceilings as (
    select
        diastolic.patient_id,
        diastolic.observed_at,
        diastolic.available_at,
        max(systolic.value) as systolic_bp
    from pressures as diastolic
    inner join pressures as systolic
        on
            diastolic.patient_id = systolic.patient_id
            and diastolic.observed_at = systolic.observed_at
            and {{ in_force('systolic', 'diastolic.available_at') }}
    where diastolic.concept = 'diastolic_bp' and systolic.concept = 'systolic_bp'
    group by diastolic.patient_id, diastolic.observed_at, diastolic.available_at
)

select
    versions.*,
    {{ observation_fate(
        'versions.version_fate',
        "versions.concept = 'diastolic_bp' and versions.value > ceilings.systolic_bp"
    ) }}
from versions
left join ceilings
    on
        versions.patient_id = ceilings.patient_id
        and versions.observed_at = ceilings.observed_at
        and versions.available_at = ceilings.available_at
