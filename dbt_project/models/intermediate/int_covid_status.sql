with evidence as (
    select
        evidence.*,
        admissions.day_4_ends_at,
        {{ in_force('evidence', 'admissions.known_until') }} as stands,
        {{ in_force('evidence', 'admissions.day_4_ends_at') }} as stood_on_day_4,
        evidence.evidence in ('test', 'covid_19') as counts_for_carm,
        -- The first evidence to be reported fixes the landmarks, so no later result can move them.
        row_number() over (
            partition by evidence.stay_number order by evidence.available_at, evidence.observed_at
        ) as place
    from {{ ref('int_covid_evidence') }} as evidence
    inner join {{ ref('int_admissions') }} as admissions
        on evidence.stay_number = admissions.stay_number
    where evidence.available_at <= admissions.known_until
),

summarised as (
    select
        stay_number,
        min(available_at) as first_known_at,
        min(available_at) filter (where stands) as known_at,
        max({{ flag("place = 1 and observed_at > admitted_at + interval '240' hour") }})
            as is_nosocomial,
        max({{ flag("stands and evidence = 'test'") }}) as is_confirmed,
        max({{ flag("stood_on_day_4 and evidence = 'test'") }}) as was_confirmed_on_day_4,
        bool_or(counts_for_carm and available_at <= admitted_at + interval '96' hour) as was_early,
        min(available_at) filter (where counts_for_carm and stands) as carm_known_at,
        max(superseded_at) filter (where counts_for_carm and not stands) as carm_withdrawn_at
    from evidence
    group by stay_number
)

select
    stay_number,
    first_known_at,
    known_at,
    is_nosocomial,
    is_confirmed,
    was_confirmed_on_day_4,
    {{ flag('was_early and carm_known_at is not null') }} as carm_flag,
    case when was_early then coalesce(carm_known_at, carm_withdrawn_at) end as carm_settled_at
from summarised
