{% set shared = 'patient_id, admission_id, code, concept, specimen, spans_stays, qualifier,
    observed_at, available_at, is_reported, is_cancelled, unused, problem, remark, _file_id, _line' %}

with versions as (
    select
        {{ shared }},
        value,
        cast(null as timestamp) as superseded_at,
        null as version_fate
    from {{ ref('stg_observation_readings') }} as readings
    where not exists (
        select 1 from {{ ref('stg_observation_versions') }} as contested
        where readings.key_hash = contested.key_hash
    )

    union all

    select
        {{ shared }},
        merged_value as value,
        superseded_at,
        version_fate
    from {{ ref('stg_observation_versions') }}
),

suspect_times as (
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

suspect_pressures as (
    select
        readings.patient_id,
        readings.observed_at,
        readings.concept,
        readings.available_at,
        coalesce(contested.merged_value, readings.value) as value,
        coalesce(contested.superseded_at, {{ end_of_time() }}) as superseded_at
    from {{ ref('stg_observation_readings') }} as readings
    inner join suspect_times
        on
            readings.patient_id = suspect_times.patient_id
            and readings.observed_at = suspect_times.observed_at
    left join {{ ref('stg_observation_versions') }} as contested
        on
            readings._file_id = contested._file_id
            and readings._line = contested._line
            and readings.concept = contested.concept
    where
        readings.concept in ('systolic_bp', 'diastolic_bp')
        and readings.problem is null
        and not readings.is_cancelled
        and contested.version_fate is null
),

-- A diastolic pressure is judged by the systolic one that stood when it was reported.
inverted_pressures as (
    select
        diastolic.patient_id,
        diastolic.observed_at,
        diastolic.available_at,
        max(systolic.value) as systolic_bp
    from suspect_pressures as diastolic
    inner join suspect_pressures as systolic
        on
            diastolic.patient_id = systolic.patient_id
            and diastolic.observed_at = systolic.observed_at
            and {{ in_force('systolic', 'diastolic.available_at') }}
    where diastolic.concept = 'diastolic_bp' and systolic.concept = 'systolic_bp'
    group by diastolic.patient_id, diastolic.observed_at, diastolic.available_at
),

linked as (
    select
        versions.*,
        coalesce(named.stay_number, catchment.stay_number) as stay_number,
        case
            when versions.problem is not null then versions.problem
            when versions.is_cancelled or versions.version_fate is not null then null
            when versions.concept = 'diastolic_bp' and versions.value > inverted.systolic_bp
                then 'diastolic_above_systolic'
            when
                versions.admission_id is not null and named.stay_number is null
                and not versions.spans_stays
                then 'admission_not_found'
        end as rejection
    from versions
    {{ join_stay('versions', 'versions.observed_at') }}
    left join inverted_pressures as inverted
        on
            versions.patient_id = inverted.patient_id
            and versions.observed_at = inverted.observed_at
            and versions.available_at = inverted.available_at
    where {{ in_scope('versions.patient_id') }}
),

explained as (
    select
        *,
        case
            when unused is not null then unused
            when rejection is not null then null
            when is_cancelled then 'cancellation'
            when stay_number is null and not spans_stays and version_fate is null
                then 'outside_any_stay'
        end as not_needed_because
    from linked
)

select
    patient_id,
    stay_number,
    code,
    concept,
    specimen,
    value,
    qualifier,
    observed_at,
    available_at,
    is_reported,
    superseded_at,
    _file_id,
    _line,
    case
        when not_needed_because is not null then 'not_needed'
        when rejection is not null then 'rejected'
        else coalesce(version_fate, 'used')
    end as disposition,
    coalesce(not_needed_because, rejection, remark) as reason
from explained
