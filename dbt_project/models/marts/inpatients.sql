-- Every inpatient is in each run's scope, so this table needs nothing from earlier runs.
with last_wards as (
    select
        stays.*,
        row_number() over (partition by stays.stay_number order by stays.started_at desc) as place
    from {{ ref('int_ward_stays') }} as stays
    inner join {{ ref('int_as_of') }} as clock
        on stays.started_at <= clock.as_of and clock.as_of < stays.ended_at
),

newest_rows as (
    select
        *,
        rank() over (partition by admission_id order by _file_id desc) as recency
    from {{ ref('stg_admissions') }}
    where _fault is null and admission_id != '' and {{ in_scope('patient_id') }}
),

-- Someone whose record cannot be trusted may still be in a bed, unless a row says that they left.
set_aside as (
    select
        newest_rows.admission_id,
        min(newest_rows.patient_id) as patient_id,
        min(newest_rows.admitted_at) as admitted_at,
        min(newest_rows.reason) as reason
    from newest_rows
    cross join {{ ref('int_as_of') }} as clock
    where newest_rows.recency = 1 and newest_rows.disposition = 'rejected'
    group by newest_rows.admission_id
    having bool_and(
        coalesce(newest_rows.admitted_at <= clock.as_of, true)
        and coalesce(
            newest_rows.ended_at > clock.as_of,
            coalesce(newest_rows.discharged_text, newest_rows.died_text, newest_rows.outcome_text) is null
        )
    )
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
    cast(null as varchar) as set_aside_reason
from {{ ref('int_admissions') }} as admissions
inner join {{ ref('int_points') }} as points
    on admissions.stay_number = points.stay_number and points.kind = 'current'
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
    set_aside.reason as set_aside_reason
from set_aside
left join {{ ref('stg_patients') }} as patients
    on set_aside.patient_id = patients.patient_id and patients.disposition = 'used'
