-- FiO2 by the first rule that applies: a charted value, the device's flow table, air, or unknown.
with segments as (
    select
        device,
        flow,
        fio2,
        lead(flow) over by_flow as next_flow,
        lead(fio2) over by_flow as next_fio2
    from {{ ref('oxygen_flows') }}
    window by_flow as (partition by device order by flow)
),

timeline as (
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
        is_assumed,
        device,
        nullif(flow, {{ unreadable() }}) as flow,
        nullif(charted_fio2, {{ unreadable() }}) as charted_fio2,
        -- A charted FiO2 settles the matter, whatever else could not be read.
        coalesce(charted_fio2 = {{ unreadable() }}, flow = {{ unreadable() }} or device = 'unreadable', false)
            as is_unreadable
    from {{ ref('int_oxygen_timeline') }} as charted
),

estimated as (
    select
        timeline.*,
        case
            when timeline.is_unreadable then null
            when timeline.device = 'venturi'
                then coalesce(
                    valves.fio2, case when timeline.flow = segments.flow then segments.fio2 end
                )
            when timeline.charted_fio2 is not null then timeline.charted_fio2
            when timeline.device = 'air' or timeline.is_assumed then 0.21
            when timeline.device is null and timeline.flow > 6 then null
            when segments.next_flow is null then segments.fio2
            else
                segments.fio2 + (segments.next_fio2 - segments.fio2)
                * (timeline.flow - segments.flow) / (segments.next_flow - segments.flow)
        end as fio2
    from timeline
    left join segments
        on
            coalesce(timeline.device, 'nasal_cannula') = segments.device
            and timeline.flow >= segments.flow
            and timeline.flow < coalesce(segments.next_flow, 1000)
    left join {{ ref('oxygen_flows') }} as valves
        on timeline.device = valves.device and timeline.charted_fio2 = valves.fio2
)

select
    *,
    spo2 / fio2 as sf_ratio,
    {{ flag('fio2 is null or fio2 > 0.21') }} as on_oxygen
from estimated
