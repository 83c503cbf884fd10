with firsts as (
    select
        *,
        rank() over (partition by stay_number, concept order by observed_at) as place
    from {{ ref('int_day_4_observations') }}
    where concept = 'fever' or (concept = 'temperature' and day = 0)
)

select
    stay_number,
    {{ flag(reading_of('temperature') ~ " > 38 or " ~ pivoted('fever', 'value') ~ " = 1") }} as fever
from firsts
where place = 1
group by stay_number
