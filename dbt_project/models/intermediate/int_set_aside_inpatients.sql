{{ config(materialized='ephemeral') }}

-- Someone whose admission cannot be trusted may still be in a bed.
with candidates as (
    select
        nullif(admissions.admission_id, '') as admission_id,
        min(admissions.person_id) as patient_id,
        min(admissions.admitted_at) as admitted_at,
        min(admissions.reason) as reason
    from {{ ref('stg_admissions') }} as admissions
    inner join {{ ref('int_as_of') }} as clock
        on coalesce(admissions.admitted_at <= clock.as_of, true) and admissions.may_be_open_until > clock.as_of
    where {{ in_scope("coalesce(admissions.patient_id, '')") }}
    group by
        admissions.admission_id,
        case when admissions.admission_id = '' then admissions.person_id end,
        case when admissions.admission_id = '' and admissions.person_id is null then admissions.admitted_at end
),

accepted as (
    select
        patient_id,
        max(admitted_at) as last_admitted_at,
        bool_or(ended_at is null or outcome = 'died') as is_accounted_for
    from {{ ref('int_admissions') }}
    group by patient_id
)

select candidates.*
from candidates
left join accepted on candidates.patient_id = accepted.patient_id
where not coalesce(accepted.is_accounted_for or accepted.last_admitted_at >= candidates.admitted_at, false)
