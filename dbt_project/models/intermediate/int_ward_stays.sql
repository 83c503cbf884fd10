select
    admissions.stay_number,
    stays.ward,
    stays.bed,
    stays.started_at,
    stays.known_at,
    stays.level_of_care,
    -- A transfer ends the stay before it, whether or not its end was recorded.
    {{ least_of([
        'stays.over_at',
        'lead(stays.started_at) over (partition by admissions.stay_number order by stays.started_at, links.admitted_at, links.admission_id)',
        end_of_time(),
    ]) }} as ended_at
from {{ ref('stg_ward_stays') }} as stays
inner join {{ ref('stg_stay_links') }} as links on stays.admission_id = links.admission_id
inner join {{ ref('int_admissions') }} as admissions on links.stay_number = admissions.stay_number
where stays.disposition = 'used'
