{#
    What the board knows of each inpatient's present state: one row per recent vital sign, oxygen
    state and blood result, and per entry that was set aside and has not been followed by a good one.
#}
{% set signs = ['respiratory_rate', 'spo2', 'systolic_bp', 'heart_rate', 'temperature'] %}
{% set untimed = "coalesce(facts.reason, '') in ('unreadable_time', 'future_time')" %}

with inpatients as (
    select
        points.point_id,
        points.stay_number,
        points.admission_id,
        points.patient_id,
        points.prediction_time as as_of,
        admissions.admitted_at
    from {{ ref('int_points') }} as points
    inner join {{ ref('int_admissions') }} as admissions on points.stay_number = admissions.stay_number
    where points.kind = 'current'
),

entries as (
    select
        inpatients.point_id,
        inpatients.as_of,
        facts.concept,
        facts.value,
        facts.available_at,
        facts.reason,
        facts._file_id,
        facts.disposition = 'used' as is_read,
        facts.stay_number is not null as has_stay,
        case when not {{ untimed }} then facts.observed_at end as observed_at,
        case
            when facts.concept in ('alertness', 'gcs') then 'consciousness'
            when facts.concept in ('oxygen_device', 'oxygen_flow', 'fio2') then 'oxygen'
            else facts.concept
        end as item
    from {{ ref('stg_observations') }} as facts
    inner join inpatients on facts.patient_id = inpatients.patient_id
    where
        facts.disposition in ('used', 'rejected')
        and (
            facts.concept in {{ quoted_list(signs + ['alertness', 'gcs', 'oxygen_device', 'oxygen_flow', 'fio2']) }}
            or facts.concept in (select limits.concept from {{ ref('blood_limits') }} as limits)
        )
        -- A row can be set aside for the very id or time that would have placed it in a stay.
        and coalesce(
            facts.stay_number = inpatients.stay_number,
            facts.disposition = 'rejected' and ({{ untimed }} or facts.observed_at >= inpatients.admitted_at)
        )
        and (
            {{ untimed }}
            or (
                facts.available_at <= inpatients.as_of
                and inpatients.as_of < coalesce(facts.superseded_at, {{ end_of_time() }})
            )
        )
),

compared as (
    select
        *,
        max(case when is_read then observed_at end) over same_item as item_read_at,
        max(case when is_read then _file_id end) over same_item as item_read_in_file,
        max(case when is_read then observed_at end) over (partition by point_id, concept) as concept_read_at
    from entries
    window same_item as (partition by point_id, item)
),

set_aside as (
    select distinct
        point_id,
        item,
        observed_at,
        reason
    from compared
    where
        not is_read
        -- The oxygen timeline holds the entries that have a place in it.
        and not (item = 'oxygen' and (reason = 'missing_value' or (has_stay and observed_at is not null)))
        and not coalesce(
            case
                when observed_at is null then item_read_in_file > _file_id
                when reason = 'missing_value' then item_read_at >= observed_at
                else item_read_at > observed_at or concept_read_at = observed_at
            end,
            false
        )
),

moments as (
    select
        point_id,
        item,
        observed_at,
        max(available_at) as available_at,
        max(case when reason = 'partial_gcs' then reason end) as remark,
        {{ exact_mean('value') }} as value,
        {{ reading_of('alertness') }} as alertness,
        {{ reading_of('gcs') }} as gcs
    from compared
    where
        is_read and item != 'oxygen'
        -- Yesterday's NEWS2 may have been 12 hours old.
        and (available_at >= as_of - interval '37' hour or observed_at = item_read_at)
    group by point_id, item, observed_at
),

scales as (
    select
        point_id,
        {{ first_by('scale', 'seconds_old') }} as scale
    from {{ ref('int_oxygen_states') }}
    where point_id in (select inpatients.point_id from inpatients)
    group by point_id
),

measured as (
    select
        moments.point_id,
        moments.item,
        moments.observed_at,
        moments.available_at,
        moments.remark,
        oxygen.on_oxygen,
        coalesce(scales.scale, 1) as scale,
        case
            when moments.item != 'consciousness' then moments.value
            -- Long-standing confusion explains a GCS of 14, and no lower.
            when moments.gcs < 14 then {{ greatest_of(['moments.alertness', alertness_from('moments.gcs')]) }}
            else coalesce(moments.alertness, {{ alertness_from('moments.gcs') }})
        end as value
    from moments
    left join scales on moments.point_id = scales.point_id
    left join {{ ref('int_oxygen_states') }} as oxygen
        on moments.point_id = oxygen.point_id and moments.observed_at = oxygen.observed_at
),

oxygen as (
    select
        point_id,
        observed_at,
        device,
        is_unreadable,
        coalesce(device = 'air' and flow > 0, false) as is_contradictory,
        case when device = 'air' and flow > 0 then 1 else on_oxygen end as on_oxygen
    from {{ ref('int_oxygen_states') }}
    where is_entry and point_id in (select inpatients.point_id from inpatients)
),

readings as (
    select
        measured.point_id,
        measured.item,
        measured.observed_at,
        measured.available_at,
        measured.value,
        case measured.item
            {% for item in signs + ['consciousness'] %}
                when '{{ item }}' then {{ news2_points(
                    'alertness' if item == 'consciousness' else item,
                    'measured.value', 'measured.scale', 'measured.on_oxygen'
                ) }}
            {% endfor %}
        end as points,
        case
            when measured.value <= limits.critical_up_to or measured.value >= limits.critical_from then 'critical'
            when measured.value <= limits.abnormal_up_to or measured.value >= limits.abnormal_from then 'abnormal'
        end as level,
        measured.remark as problem
    from measured
    left join {{ ref('blood_limits') }} as limits on measured.item = limits.concept

    union all

    select
        point_id,
        'oxygen' as item,
        observed_at,
        observed_at as available_at,
        on_oxygen as value,
        {{ news2_points('oxygen', 'oxygen.on_oxygen') }} as points,
        device as level,
        case when is_unreadable then 'unreadable_oxygen' when is_contradictory then 'air_with_flow' end as problem
    from oxygen

    union all

    select
        point_id,
        item,
        observed_at,
        observed_at as available_at,
        null as value,
        null as points,
        null as level,
        reason as problem
    from set_aside
)

select
    inpatients.admission_id,
    inpatients.patient_id,
    readings.item,
    readings.observed_at,
    readings.available_at,
    readings.value,
    readings.points,
    readings.level,
    readings.problem
from readings
inner join inpatients on readings.point_id = inpatients.point_id
