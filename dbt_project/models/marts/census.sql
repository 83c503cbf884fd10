{{ replace_scope(indexes=[{'columns': ['ended_at']}]) }}

with admissions as (
    select * from {{ ref('int_admissions') }}
),

ward_stays as (
    select * from {{ ref('int_ward_stays') }}
),

moves as (
    select
        stay_number,
        started_at as moved_at
    from ward_stays
    union all
    select
        stay_number,
        ended_at as moved_at
    from ward_stays
    union all
    select
        stay_number,
        ended_at as moved_at
    from {{ ref('int_end_of_life_care') }}
),

-- Cutting each stay at every move leaves no gap, so that time on no ward has a row too.
cuts as (
    select
        stay_number,
        admitted_at as from_at
    from admissions
    union
    select
        moves.stay_number,
        moves.moved_at as from_at
    from moves
    inner join admissions on moves.stay_number = admissions.stay_number
    where
        moves.moved_at > admissions.admitted_at
        and coalesce(moves.moved_at < admissions.ended_at, moves.moved_at <= admissions.as_of)
),

end_of_life as (
    select
        cuts.stay_number,
        cuts.from_at,
        min(care.started_at) as started_at
    from cuts
    inner join {{ ref('int_end_of_life_care') }} as care
        on cuts.stay_number = care.stay_number and cuts.from_at < care.ended_at
    group by cuts.stay_number, cuts.from_at
)

select
    admissions.admission_id,
    admissions.patient_id,
    cuts.from_at,
    coalesce(
        lead(cuts.from_at) over (partition by cuts.stay_number order by cuts.from_at),
        admissions.ended_at
    ) as until_at,
    ward_stays.ward,
    ward_stays.level_of_care,
    admissions.admitted_at,
    admissions.ended_at,
    admissions.outcome,
    admissions.age,
    admissions.admission_type,
    admissions.specialty,
    case when end_of_life.started_at <= admissions.as_of then end_of_life.started_at end as end_of_life_at
from cuts
inner join admissions on cuts.stay_number = admissions.stay_number
left join end_of_life on cuts.stay_number = end_of_life.stay_number and cuts.from_at = end_of_life.from_at
left join ward_stays
    on
        cuts.stay_number = ward_stays.stay_number
        and cuts.from_at >= ward_stays.started_at and cuts.from_at < ward_stays.ended_at

union all

-- Someone whose record was set aside is counted in a bed now, but has no past to learn from.
select
    inpatients.admission_id,
    coalesce(inpatients.patient_id, '') as patient_id,
    clock.as_of as from_at,
    null as until_at,
    null as ward,
    null as level_of_care,
    inpatients.admitted_at,
    null as ended_at,
    null as outcome,
    null as age,
    null as admission_type,
    null as specialty,
    null as end_of_life_at
from {{ ref('inpatients') }} as inpatients
cross join {{ ref('int_as_of') }} as clock
where inpatients.set_aside_reason is not null
