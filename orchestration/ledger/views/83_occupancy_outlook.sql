with forecast as (
    select * from {ledger}.forecast_rows
    where run_id = {{ shown_run() }} and run_id not in {{ runs_with_a_withdrawn_load() }}
        and (is_whole_hospital or is_hospital_total)
),

points as (
    select
        run_id, is_whole_hospital, hospital, counted_at, 0 as hours_ahead, occupied,
        cast(null as double precision) as expected_occupied,
        cast(null as integer) as occupied_low,
        cast(null as integer) as occupied_high
    from {ledger}.recent_occupancy
    where run_id = {{ shown_run() }}

    union all

    -- The forecast's line and range start from the present count.
    select
        run_id, is_whole_hospital, hospital, null, 0, occupied_now,
        {% for type in ["double precision", "integer", "integer"] %}
        cast(case when status = 'forecast' then occupied_now end as {{ type }}){{ "," if not loop.last }}
        {% endfor %}
    from forecast
    where horizon_hours = 24

    union all

    select run_id, is_whole_hospital, hospital, null, horizon_hours, null, expected_occupied, occupied_low, occupied_high
    from forecast
    where status = 'forecast'
)

{% set time = "coalesce(points.counted_at, runs.as_of + points.hours_ahead * interval '1' hour)" %}
select
    points.run_id,
    points.is_whole_hospital,
    points.hospital,
    case when not points.is_whole_hospital then {{ hospital_name("points") }} end as hospital_name,
    {{ time }} as counted_at,
    {{ local(time, "runs.timezone") }} as counted_at_local,
    points.occupied,
    points.expected_occupied,
    points.occupied_low,
    points.occupied_high,
    forecast.beds
from points
inner join {reporting}.publications as runs on points.run_id = runs.run_id
inner join forecast
    on forecast.horizon_hours = 24 and points.is_whole_hospital = forecast.is_whole_hospital
        and coalesce(points.hospital, '') = coalesce(forecast.hospital, '')
