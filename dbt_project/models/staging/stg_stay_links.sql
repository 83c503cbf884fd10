-- One person has one bed and dies once, so each stay is judged beside that person's others.
with stays as (
    select
        admissions.*,
        coalesce(people.person_id, admissions.patient_id) as person_id,
        row_number() over (order by admissions.admission_id) as own_number
    from {{ ref('stg_admission_rows') }} as admissions
    left join {{ ref('stg_people') }} as people
        on admissions.patient_id = people.patient_id and people.admission_id is null
    where admissions.disposition = 'used' and admissions.is_last_version and {{ in_scope('admissions.patient_id') }}
),

with_deaths as (
    select
        *,
        min(case when outcome = 'died' then ended_at end) over same_person as died_in_hospital_at,
        min(case when outcome = 'died' then ended_at when not is_contradictory then dead_at end)
            over same_person as person_dead_at,
        lead(admitted_at) over (partition by person_id order by admitted_at, admission_id) as next_admitted_at
    from stays
    window same_person as (partition by person_id)
),

dated as (
    select
        *,
        -- A stay that ends on a date alone has ended when the next begins that day.
        case
            when
                outcome != 'died' and next_admitted_at > admitted_at
                and next_admitted_at between discharged_at and {{ least_of(['left_at', latest_known_time()]) }}
                then next_admitted_at
            else left_at
        end as gone_at,
        case
            when outcome = 'died' then {{ least_of(['ended_at', 'died_in_hospital_at']) }}
            when left_at is null then person_dead_at
            else died_in_hospital_at
        end as death_at
    from with_deaths
),

ended as (
    select
        *,
        coalesce(death_at <= coalesce(gone_at, death_at) or outcome = 'died', false) as ends_in_death,
        coalesce(gone_at > {{ latest_known_time() }}, true) as is_undischarged
    from dated
),

judged as (
    select
        *,
        case
            when admitted_at > person_dead_at then 'admitted_after_death'
            when is_contradictory and not ends_in_death then 'contradictory_outcome'
        end as own_problem
    from ended
),

pairs as (
    select
        earlier.person_id,
        earlier.admission_id,
        earlier.admitted_at,
        later.admitted_at as later_admitted_at,
        later.gone_at as later_gone_at,
        later.own_number as later_number,
        later.is_undischarged and coalesce(later.death_at > {{ latest_known_time() }}, true) as later_is_open
    from judged as earlier
    inner join judged as later
        on
            earlier.person_id = later.person_id
            and (earlier.admitted_at, earlier.own_number) < (later.admitted_at, later.own_number)
    where
        earlier.is_undischarged and earlier.own_problem is null and later.own_problem is null
        and later.admitted_at <= {{ latest_known_time() }}
),

-- A patient had not left if they were charted one to four days before a later stay began, or
-- under the open stay's id a day after it ended.
charted as (
    select distinct
        pairs.admission_id,
        pairs.later_number
    from pairs
    inner join {{ ref('stg_observation_text') }} as entries
        on
            pairs.person_id = entries.person_id
            and coalesce(entries.admission_id, pairs.admission_id) = pairs.admission_id
    inner join {{ ref('stg_observation_times') }} as times on entries.observed_at = times.time_text
    where
        times.read_at
        between pairs.later_admitted_at - interval '96' hour and pairs.later_admitted_at - interval '24' hour
        or (
            entries.admission_id is not null
            and times.read_at - interval '24' hour > pairs.later_gone_at and times.read_at <= {{ latest_known_time() }}
        )
),

compared as (
    select
        pairs.*,
        charted.admission_id is not null
        or pairs.admitted_at >= pairs.later_admitted_at - interval '96' hour as was_in_use
    from pairs
    left join charted on pairs.admission_id = charted.admission_id and pairs.later_number = charted.later_number
),

overtaken as (
    select
        admission_id,
        min(case when later_is_open or not was_in_use then later_admitted_at end) as overtaken_at,
        bool_and(was_in_use) as was_in_use
    from compared
    group by admission_id
),

standing as (
    select
        judged.*,
        overtaken.overtaken_at,
        overtaken.overtaken_at is not null and overtaken.was_in_use as is_absorbed,
        coalesce(judged.own_problem, case when overtaken.overtaken_at is not null then 'overtaken_by_later_stay' end)
            as set_aside_reason
    from judged
    left join overtaken on judged.admission_id = overtaken.admission_id
),

open_stays as (
    select
        *,
        set_aside_reason is null and is_undischarged and admitted_at <= {{ latest_known_time() }} as is_current
    from standing
)

select
    admission_id,
    person_id as patient_id,
    admitted_at,
    case when ends_in_death then death_at else gone_at end as ended_at,
    case when ends_in_death then 'died' else outcome end as outcome,
    age,
    is_age_range,
    admission_type,
    specialty,
    hospital,
    expected_discharge_at,
    has_unreadable_death,
    set_aside_reason,
    overtaken_at,
    case
        when set_aside_reason is null then own_number
        when is_absorbed then max(case when is_current then own_number end) over same_person
    end as stay_number,
    case when is_current then min(case when is_absorbed then admitted_at end) over same_person end as charted_from
from open_stays
window same_person as (partition by person_id)
