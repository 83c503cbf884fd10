{% set of_hospitals = of_hospitals is defined %}
select
    runs.as_of,
    forecast.run_id,
    {{ "forecast.hospital" if of_hospitals else "forecast.is_whole_hospital, forecast.ward" }},
    forecast.horizon_hours,
    case when withdrawal.run_id is null then forecast.status else 'withheld' end as status,
    case
        when withdrawal.run_id is null then forecast.reason
        else 'A load that it was made from has been withdrawn.'
    end as reason,
    forecast.release_id,
    forecast.beds,
    forecast.occupied_now,
    {% for figure in [
        "expected_discharges", "expected_deaths", "expected_arrivals", "expected_net_transfers",
        "expected_occupied", "occupied_low", "occupied_high", "chance_over_capacity",
    ] %}
    case
        when withdrawal.run_id is null{{ " and risks.run_id is null" if figure == "expected_deaths" }} then forecast.{{ figure }}
    end as {{ figure }},
    {% endfor %}
    case when withdrawal.run_id is null then forecast.beds - forecast.expected_occupied end
        as expected_free_beds,
    runs.is_shown,
    runs.as_of_local,
    runs.as_of_date,
    {{ local("runs.as_of + forecast.horizon_hours * interval '1' hour", "runs.timezone") }}
        as forecast_for_local,
    runs.is_synthetic,
    {% if not of_hospitals %}
    {{ place("forecast", "forecast_key") }},
    forecast.hospital,
    forecast.method,
    {% endif %}
    forecast.risk_release_id
from {ledger}.forecast_rows as forecast
inner join {reporting}.publications as runs on forecast.run_id = runs.run_id
left join (
    select distinct run_id from {reporting}.takedowns
    where kind = 'withdrawn_load'
) as withdrawal on forecast.run_id = withdrawal.run_id
left join (
    select distinct run_id from {reporting}.takedowns
    where model = 'dynamic_48h'
) as risks on forecast.run_id = risks.run_id and forecast.risk_release_id is not null
where {{ "not " if not of_hospitals }}coalesce(forecast.is_hospital_total, false)
