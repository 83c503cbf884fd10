with wards as (
    select
        run_id,
        hospital,
        hospital_name,
        sum(beds) as beds,
        sum(occupied) as occupied,
        -- Patients on no ward will need a bed. A ward whose beds are not known is left out.
        sum(free_beds) - sum(case when ward is null then occupied else 0 end) as free_beds,
        sum(case when ward is null then occupied else 0 end) as without_a_ward,
        sum(case when ward is not null and beds is null then occupied else 0 end) as on_uncounted_wards,
        case when count(expected_free_beds) = count(beds) then sum(expected_free_beds) end as expected_free_beds,
        case when count(may_go_home) = count(*) then sum(may_go_home) end as may_go_home,
        sum(likely_discharges) as likely_discharges,
        sum(newly_worse) as newly_worse,
        sum(trend_unknown) as trend_unknown
    from {reporting}.ward_pressure
    group by run_id, hospital, hospital_name
)

select
    wards.run_id,
    wards.hospital,
    wards.hospital_name,
    {% for count in [
        "beds", "occupied", "free_beds", "without_a_ward", "on_uncounted_wards",
        "likely_discharges", "newly_worse", "trend_unknown",
    ] %}
    cast(wards.{{ count }} as integer) as {{ count }},
    {% endfor %}
    coalesce(forecast.expected_free_beds, wards.expected_free_beds) as expected_free_beds,
    forecast.beds - forecast.occupied_high as free_beds_low,
    forecast.beds - forecast.occupied_low as free_beds_high,
    forecast.chance_over_capacity,
    forecast.reason as no_forecast_reason,
    wards.may_go_home
from wards
left join {reporting}.hospital_forecast as forecast
    on forecast.run_id = {{ shown_run() }} and forecast.horizon_hours = 24
        and coalesce(wards.hospital, '') = coalesce(forecast.hospital, '')
