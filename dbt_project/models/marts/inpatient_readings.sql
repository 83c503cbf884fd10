{#
    What the board knows of each inpatient's present state: one row per recent vital sign, oxygen
    state and blood result, and per entry that was set aside and has not been followed by a good one.
#}
{% set signs = ['respiratory_rate', 'spo2', 'systolic_bp', 'heart_rate', 'temperature'] %}
{% set bad_times = ['unreadable_time', 'placeholder_time', 'future_time'] %}
{% set untimed = "(observed_at is null or coalesce(problem, '') in " ~ quoted_list(bad_times + ['before_admission']) ~ ')' %}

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

facts as (
    select
        inpatients.point_id,
        inpatients.as_of,
        facts.concept,
        facts.value,
        facts.observed_at,
        facts.available_at,
        facts.superseded_at,
        facts._file_id,
        coalesce(facts.stay_number = inpatients.stay_number, false) as is_of_this_stay,
        case
            when facts.disposition = 'rejected' then facts.reason
            when facts.concept not in {{ quoted_list(news2_concepts()) }} then null
            when facts.stay_number != inpatients.stay_number then 'other_admission'
            when facts.observed_at < inpatients.admitted_at - interval '96' hour then 'before_admission'
        end as problem,
        case when facts.reason = 'partial_gcs' then facts.reason end as remark
    from {{ ref('stg_observations') }} as facts
    inner join inpatients on facts.patient_id = inpatients.patient_id
    where
        facts.disposition in ('used', 'rejected')
        and (
            facts.concept in {{ quoted_list(news2_concepts()) }}
            or facts.concept in (select limits.concept from {{ ref('blood_limits') }} as limits)
        )
        -- The id or time that would have placed a row in this stay may be the very thing that is wrong.
        and (
            facts.stay_number = inpatients.stay_number
            or facts.observed_at > inpatients.admitted_at
            or (facts.stay_number is null and facts.reason in {{ quoted_list(bad_times) }})
        )

    union all

    select
        inpatients.point_id,
        inpatients.as_of,
        misfiled.concept,
        null as value,
        misfiled.observed_at,
        misfiled.available_at,
        null as superseded_at,
        misfiled._file_id,
        false as is_of_this_stay,
        'other_patient' as problem,
        null as remark
    from {{ ref('int_misfiled_observations') }} as misfiled
    inner join inpatients on misfiled.admission_id = inpatients.admission_id
),

entries as (
    select
        point_id,
        as_of,
        concept,
        value,
        available_at,
        _file_id,
        is_of_this_stay,
        problem,
        remark,
        case when not {{ untimed }} then observed_at end as observed_at,
        case
            when concept in ('alertness', 'gcs') then 'consciousness'
            when concept in ('oxygen_device', 'oxygen_flow', 'fio2') then 'oxygen'
            else concept
        end as item
    from facts
    where
        as_of < coalesce(superseded_at, {{ end_of_time() }})
        and (available_at <= as_of or {{ untimed }})
),

newest_read as (
    select
        point_id,
        item,
        max(observed_at) as observed_at,
        -- Of readings at one time, the first to be delivered.
        {{ first_by('_file_id', seconds_between('observed_at', 'as_of') ~ ' + _file_id / 1e9') }} as _file_id
    from entries
    where problem is null
    group by point_id, item
),

compared as (
    select
        entries.*,
        newest_read.observed_at as item_read_at,
        newest_read._file_id as item_read_in_file
    from entries
    left join newest_read on entries.point_id = newest_read.point_id and entries.item = newest_read.item
),

set_aside as (
    select distinct
        point_id,
        item,
        observed_at,
        problem
    from compared
    where
        problem is not null
        -- The oxygen timeline holds the entries that have a place in it.
        and not (item = 'oxygen' and (problem = 'missing_value' or (is_of_this_stay and observed_at is not null)))
        and not coalesce(
            case
                -- With no time to go by, a newer reading is one that came in a later file.
                when observed_at is null then item_read_in_file > _file_id
                when problem = 'missing_value' then item_read_at >= observed_at
                else item_read_at > observed_at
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
        max(remark) as remark,
        {{ exact_mean('value') }} as value,
        {{ reading_of('alertness') }} as alertness,
        {{ reading_of('gcs') }} as gcs
    from compared
    where
        problem is null and item != 'oxygen'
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
        case
            when device in ('high_flow', 'cpap', 'bipap', 'ventilator') then device
            when device = 'non_rebreather' or fio2 >= 0.5 or flow >= 10 then 'high_concentration'
            else device
        end as device,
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
        problem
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
