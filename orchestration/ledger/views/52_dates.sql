with times as (
    select as_of as seen_at from {ledger}.run_ends
    where status = 'published'
    union all
    select details.admitted_at from {ledger}.admission_details as details
    {{ join_published("details") }}
),

-- Whole years, which Power BI asks of a date table, with a margin for zones and forecasts.
span as (
    select
        date_trunc('year', min(seen_at) - interval '7' day) as first_day,
        cast(
            date_part('year', max(seen_at) + interval '7' day)
            - date_part('year', min(seen_at) - interval '7' day) as integer
        ) as more_years
    from times
),

years as (
    select span.first_day + step * interval '1' year as first_day
    from span
    cross join generate_series(0, 9999) as step (step)
    where step <= span.more_years
),

days as (
    select cast(years.first_day + step * interval '1' day as date) as calendar_date
    from years
    cross join generate_series(0, 365) as step (step)
    where years.first_day + step * interval '1' day < years.first_day + interval '1' year
)

select
    calendar_date,
    cast(date_part('year', calendar_date) as integer) as calendar_year,
    cast(date_part('month', calendar_date) as integer) as month_number,
    cast(date_trunc('month', cast(calendar_date as timestamp)) as date) as month_start,
    cast(date_trunc('week', cast(calendar_date as timestamp)) as date) as week_start,
    cast(date_part('isodow', calendar_date) as integer) as weekday_number,
    substr('MonTueWedThuFriSatSun', 3 * cast(date_part('isodow', calendar_date) as integer) - 2, 3)
        as weekday_name,
    date_part('isodow', calendar_date) >= 6 as is_weekend
from days
