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

inverted_pressures as (
    select
        patient_id,
        observed_at,
        available_at,
        max(case when concept = 'systolic_bp' then value end) as systolic_bp
    from {{ ref('stg_observation_readings') }}
    where concept in ('systolic_bp', 'diastolic_bp') and problem is null and not is_cancelled
    group by patient_id, observed_at, available_at
    having max(value) > max(case when concept = 'systolic_bp' then value end)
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
