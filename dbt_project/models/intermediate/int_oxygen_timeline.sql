{{ config(materialized='ephemeral') }}

with readings as (
    select {{ reading_columns() }} from ({{ lasting_at_points(oxygen_concepts()) }}) as lasting
    union all
    select {{ reading_columns() }} from ({{ observations_at_points(['spo2'], 2880) }}) as recent
    union all
    {{ index_readings(oxygen_concepts() + ['spo2']) }}
),

moments as (
    select
        point_id,
        observed_at,
        min(seconds_old) as seconds_old,
        {{ reading_of('spo2') }} as spo2,
        {{ reading_of('oxygen_device') }} as device_entry,
        {{ oxygen_entry_of('oxygen_flow') }} as flow_entry,
        {{ oxygen_entry_of('fio2') }} as fio2_entry,
        {{ reading_of('spo2_scale') }} as scale_entry
    from readings
    group by point_id, observed_at
),

compared as (
    select
        *,
        -- An entry of air always counts as a change, since it ends any flow or FiO2 charted before it.
        device_entry = 0
        or device_entry != coalesce({{ last_known('device_entry', 'before') }}, -2) as is_new_device,
        flow_entry != coalesce({{ last_known('flow_entry', 'before') }}, -2) as is_new_flow
    from moments
    window before as (
        partition by point_id order by observed_at rows between unbounded preceding and 1 preceding
    )
),

carried as (
    select
        point_id,
        observed_at,
        seconds_old,
        spo2,
        nullif(fio2_entry, {{ unreadable() }}) as fio2_entry,
        scale_entry,
        coalesce(device_entry, flow_entry, fio2_entry) is not null as is_entry,
        coalesce(is_new_device, false) as is_new_device,
        {{ last_known('device_entry', 'so_far') }} as last_device,
        {{ last_known('flow_entry', 'so_far') }} as last_flow,
        {{ last_known('fio2_entry', 'so_far') }} as last_fio2,
        {{ last_known('scale_entry', 'so_far') }} as scale,
        max(case when is_new_device then observed_at end) over so_far as device_changed_at,
        max(case when device_entry != 0 then observed_at end) over so_far as device_at,
        max(case when is_new_flow then observed_at end) over so_far as flow_changed_at,
        max(case when flow_entry is not null then observed_at end) over so_far as flow_at,
        max(case when fio2_entry is not null then observed_at end) over so_far as fio2_at
    from compared
    window so_far as (partition by point_id order by observed_at rows unbounded preceding)
),

named as (
    select
        carried.*,
        -- Null is oxygen by some device not named, which a flow charted after air also means.
        case
            when carried.last_device = {{ unreadable() }} then 'unreadable'
            when
                devices.meaning = 'air' and carried.last_flow != 0
                and carried.flow_at > carried.device_changed_at
                then null
            else nullif(devices.meaning, 'oxygen')
        end as device
    from carried
    left join {{ ref('spellings') }} as devices
        on
            devices.subject = 'oxygen_device'
            and devices.spelling = devices.meaning
            and carried.last_device = devices.severity
)

select
    point_id,
    observed_at,
    seconds_old,
    spo2,
    fio2_entry,
    scale_entry,
    scale,
    is_entry,
    is_new_device,
    device,
    coalesce(last_device, last_flow, last_fio2) is null as is_assumed,
    case when flow_at >= coalesce(device_changed_at, flow_at) then last_flow end as flow,
    case
        when device_changed_at > fio2_at then null
        when device in ('high_flow', 'cpap', 'bipap', 'ventilator') then last_fio2
        when flow_changed_at > fio2_at then null
        -- Oxygen can restart with the device or the flow that it stopped at.
        when last_fio2 = 0.21 and (device_at > fio2_at or (last_flow != 0 and flow_at > fio2_at)) then null
        else last_fio2
    end as charted_fio2
from named
