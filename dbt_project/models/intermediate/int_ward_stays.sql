select
    admissions.stay_number,
    stays.ward,
    stays.bed,
    stays.started_at,
    stays.known_at,
    coalesce(stays.level_of_care, 'ward') as level_of_care,
    -- A transfer ends the stay before it, whether or not its end was recorded.
    {{ least_of([
        'stays.over_at',
        'lead(stays.started_at) over (partition by admissions.stay_number order by stays.started_at)',
        end_of_time(),
    ]) }} as ended_at
from {{ ref('stg_ward_stays') }} as stays
inner join {{ ref('int_admissions') }} as admissions on stays.admission_id = admissions.admission_id
where stays.disposition = 'used'
