with entries as (
    select
        oxygen.*,
        {{ nearness('sets.observed_at', 'oxygen.observed_at') }} as distance,
        {{ seconds_between('sets.observed_at', 'oxygen.observed_at') }} as seconds_after_anchor
    from {{ ref('int_vital_sign_sets') }} as sets
    inner join {{ ref('int_oxygen_states') }} as oxygen
        on
            sets.point_id = oxygen.point_id
            and oxygen.observed_at <= sets.observed_at + interval '30' minute
    where oxygen.is_entry or oxygen.scale_entry is not null
),

states as (
    select
        *,
        lead(case when not is_new_device then flow end) over in_order as next_flow,
        lead(seconds_after_anchor) over in_order as seconds_to_next,
        row_number() over (partition by point_id order by distance) as place
    from entries
    where is_entry
    window in_order as (partition by point_id order by observed_at)
),

-- A device charted a moment before its flow is one entry, made in two steps.
nearest_states as (
    select
        point_id,
        on_oxygen,
        coalesce(flow, next_flow) as flow,
        case
            when on_oxygen = 1 and flow is null and next_flow is not null then seconds_to_next
            else seconds_after_anchor
        end as seconds_after_anchor
    from states
    where place = 1
),

scales as (
    select
        point_id,
        {{ first_by('scale_entry', 'distance') }} as scale,
        {{ first_by('seconds_after_anchor', 'distance') }} as seconds_after_anchor
    from entries
    where scale_entry is not null
    group by point_id
),

sets as (
    select
        sets.point_id,
        sets.observed_at as news2_at,
        sets.respiratory_rate as set_respiratory_rate,
        sets.spo2 as set_spo2,
        sets.systolic_bp as set_systolic_bp,
        sets.diastolic_bp as set_diastolic_bp,
        sets.heart_rate as set_heart_rate,
        sets.temperature as set_temperature,
        sets.consciousness,
        coalesce(oxygen.on_oxygen, 0) as set_on_oxygen,
        cast(coalesce(scales.scale, 1) as integer) as set_spo2_scale,
        {{ flag('oxygen.point_id is null') }} as news2_oxygen_assumed,
        case when oxygen.on_oxygen = 1 then oxygen.flow else 0 end as set_oxygen_flow,
        {{ plus_seconds('sets.observed_at', greatest_of([
            'sets.seconds_to_last_item', 'oxygen.seconds_after_anchor', 'scales.seconds_after_anchor'
        ])) }} as last_item_at
    from {{ ref('int_vital_sign_sets') }} as sets
    left join nearest_states as oxygen on sets.point_id = oxygen.point_id
    left join scales on sets.point_id = scales.point_id
),

scored as (
    {{ with_news2_points('sets') }}
)

select
    *,
    {{ news2_point_columns() | join(' + ') }} as news2,
    {{ greatest_of(news2_point_columns()) }} as worst_points
from scored
