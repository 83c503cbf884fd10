{{ config(materialized='ephemeral') }}

-- Someone whose admission cannot be trusted may still be in a bed.
with set_aside as (
    select
        admissions.*,
        case
            when admissions.admission_id != '' then admissions.admission_id
            else {{ joined(["'no id: file '", 'admissions._file_id', "', line '", 'admissions._line']) }}
        end as shown_id
    from {{ ref('stg_admissions') }} as admissions
    inner join {{ ref('int_as_of') }} as clock
        on coalesce(admissions.admitted_at <= clock.as_of, true) and admissions.may_be_open_until > clock.as_of
    where {{ in_scope("coalesce(admissions.patient_id, '')") }}
),

-- A line that could not be split has no id to be corrected by, so it counts while it keeps coming.
redelivered as (
    select
        files.file_id as of_file_id,
        cast(0 as bigint) as first_line,
        files.rows_read as last_line,
        files.file_id
    from {{ source('raw', 'files') }} as files

    union all

    select
        of_file_id,
        first_line,
        last_line,
        file_id
    from {{ source('raw', 'repeats') }}
),

candidates as (
    select
        shown_id as admission_id,
        min(person_id) as patient_id,
        min(admitted_at) as admitted_at,
        min(reason) as reason
    from set_aside
    where _fault is null
    group by shown_id

    union

    select
        set_aside.shown_id as admission_id,
        null as patient_id,
        null as admitted_at,
        set_aside.reason
    from set_aside
    inner join redelivered
        on
            set_aside._file_id = redelivered.of_file_id
            and set_aside._line between redelivered.first_line and redelivered.last_line
    where
        set_aside._fault is not null
        and redelivered.file_id in (
            select max(files.file_id) from {{ source('raw', 'files') }} as files
            group by files.table_name
        )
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
