{{ replace_scope(indexes=[{'columns': ['admission_id']}, {'columns': ['end_hour']}]) }}

with moves as (
    select
        stay_number,
        '' as ward,
        cast(null as timestamp) as moved_at
    from {{ ref('int_admissions') }}

    union all

    select
        stay_number,
        ward,
        started_at as moved_at
    from {{ ref('int_ward_stays') }}
),

starts as (
    select
        admissions.patient_id,
        admissions.admission_id,
        moves.ward,
        moves.moved_at,
        coalesce(admissions.hospital, '') as hospital,
        {{ hour_number(greatest_of(['moves.moved_at', 'admissions.admitted_at'])) }} as start_hour,
        {{ hour_number('coalesce(admissions.ended_at, ' ~ end_of_time() ~ ')') }} as leaving_hour
    from moves
    inner join {{ ref('int_admissions') }} as admissions
        on moves.stay_number = admissions.stay_number
    where
        moves.moved_at is null
        or moves.moved_at <= coalesce(admissions.ended_at, admissions.as_of)
)

select
    patient_id,
    admission_id,
    hospital,
    ward,
    start_hour,
    leaving_hour,
    coalesce(
        lead(start_hour) over (partition by admission_id order by moved_at nulls first),
        leaving_hour
    ) as end_hour
from starts
