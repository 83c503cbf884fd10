with patients as (
    select
        ward_key,
        -- A sum over only some of the patients would look like an answer.
        case when count(discharge_chance_24h) = count(*) - count(set_aside_reason) then sum(discharge_chance_24h) end
            as may_go_home,
        count(case when is_newly_worse then 1 end) as newly_worse
    from {reporting}.ward_board
    group by ward_key
),

listed as (
    select ward_key, count(*) as likely_discharges from {reporting}.likely_discharges group by ward_key
),

wards as (
    select
        summary.run_id,
        summary.ward_key,
        summary.ward_name,
        summary.ward,
        summary.hospital,
        {{ hospital_name("summary") }} as hospital_name,
        summary.beds,
        summary.occupied,
        summary.free_beds,
        forecast.expected_occupied,
        forecast.occupied_low,
        forecast.occupied_high,
        forecast.expected_free_beds,
        summary.beds - forecast.occupied_high as free_beds_low,
        summary.beds - forecast.occupied_low as free_beds_high,
        forecast.chance_over_capacity,
        forecast.reason as no_forecast_reason,
        case
            when summary.free_beds < 0 then 'over_now'
            when forecast.chance_over_capacity >= 0.5 then 'likely_over'
            when forecast.chance_over_capacity >= 0.2 then 'may_be_over'
            when forecast.chance_over_capacity is null and (summary.occupied > 0 or summary.beds > 0) then 'not_known'
            else 'has_room'
        end as outlook,
        case when summary.occupied = summary.set_aside then 0 else patients.may_go_home end as may_go_home,
        coalesce(listed.likely_discharges, 0) as likely_discharges,
        coalesce(patients.newly_worse, 0) as newly_worse,
        summary.trend_unknown
    from {reporting}.ward_summary as summary
    left join {reporting}.bed_forecast as forecast
        on forecast.run_id = {{ shown_run() }} and forecast.horizon_hours = 24 and summary.ward_key = forecast.ward_key
    left join patients on summary.ward_key = patients.ward_key
    left join listed on summary.ward_key = listed.ward_key
    where summary.run_id = {{ shown_run() }}
)

select
    *,
    row_number() over (
        order by
            case outlook
                {% for outlook in ["over_now", "likely_over", "may_be_over", "not_known", "has_room"] %}
                when '{{ outlook }}' then {{ loop.index }}
                {% endfor %}
            end,
            case when outlook = 'over_now' then free_beds end,
            chance_over_capacity desc nulls last,
            free_beds nulls last,
            ward_name
    ) as pressure_order
from wards
