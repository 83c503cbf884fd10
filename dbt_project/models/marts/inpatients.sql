-- Every inpatient is in each run's scope, so this table needs nothing from earlier runs.
with last_wards as (
    select
        stays.*,
        row_number() over (partition by stays.stay_number order by stays.started_at desc) as place
    from {{ ref('int_ward_stays') }} as stays
    inner join {{ ref('int_as_of') }} as clock
        on stays.started_at <= clock.as_of and clock.as_of < stays.ended_at
)

select
    admissions.admission_id,
    admissions.patient_id,
    admissions.display_id,
    admissions.hospital,
    last_wards.ward,
    last_wards.bed,
    last_wards.level_of_care,
    admissions.admitted_at,
    case
        when admissions.expected_discharge_at < admissions.as_of + interval '365' day
            then admissions.expected_discharge_at
    end as expected_discharge_at,
    points.end_of_life_care,
    cast(null as varchar) as set_aside_reason,
    doubts.stay_doubts,
    admissions.quiet_since
from {{ ref('int_admissions') }} as admissions
inner join {{ ref('int_points') }} as points
    on admissions.stay_number = points.stay_number and points.kind = 'current'
inner join {{ ref('int_stay_doubts') }} as doubts on admissions.stay_number = doubts.stay_number
left join last_wards on admissions.stay_number = last_wards.stay_number and last_wards.place = 1
where admissions.ended_at is null

union all

select
    set_aside.admission_id,
    set_aside.patient_id,
    patients.display_id,
    null as hospital,
    null as ward,
    null as bed,
    null as level_of_care,
    set_aside.admitted_at,
    null as expected_discharge_at,
    0 as end_of_life_care,
    set_aside.reason as set_aside_reason,
    null as stay_doubts,
    null as quiet_since
from {{ ref('int_set_aside_inpatients') }} as set_aside
left join {{ ref('stg_patients') }} as patients
    on set_aside.patient_id = patients.patient_id and patients.disposition = 'used'
where set_aside.admission_id is not null
