{% set is_linked = 'patient_id in (select links.one_id from ' ~ ref('scope_patient_links') ~ ' as links)' %}

with declarations as (
    select
        patient_id,
        {{ surviving_id() }} as merged_into,
        row_number() over (
            partition by patient_id order by _file_id desc, merged_into is null, _line desc
        ) as place
    from {{ contract_table('patients') }} as source
    where _fault is null and _unused is null and {{ is_linked }} and {{ in_scope('patient_id') }}
),

claims as (
    select
        admission_id,
        patient_id,
        rank() over (partition by admission_id order by _file_id desc) as recency
    from {{ contract_table('admissions') }} as source
    where
        admission_id != '' and _fault is null and _unused is null and {{ is_linked }}
        and {{ in_scope('admission_id', 'admission') }}
),

held as (
    select
        *,
        min(case when recency = 1 then patient_id end) over same_admission as first_holder,
        max(case when recency = 1 then patient_id end) over same_admission as last_holder,
        min(recency) over (partition by patient_id) = 1 as keeps_an_admission
    from claims
    window same_admission as (partition by admission_id)
),

moves as (
    select distinct
        patient_id,
        admission_id,
        keeps_an_admission,
        first_holder as merged_into
    from held
    where first_holder = last_holder and patient_id != first_holder
),

births as (
    select
        patient_id,
        max({{ birth_date_in('birth_date') }}) as born_on
    from {{ contract_table('patients') }} as source
    where {{ is_linked }} and {{ in_scope('patient_id') }}
    group by patient_id
)

select
    patient_id,
    {{ no_text() }} as admission_id,
    merged_into,
    true as is_declared
from (
    select
        *,
        count(*) over (partition by merged_into) as records
    from declarations
    where place = 1 and merged_into is not null
) as declared
-- An id that this many records were merged into is a placeholder, not a patient.
where records <= 10

union all

select
    patient_id,
    admission_id,
    merged_into,
    false as is_declared
from moves

union all

-- An id that keeps an admission, or has another birth date, is someone whose stay was misfiled.
select
    moves.patient_id,
    null as admission_id,
    min(moves.merged_into) as merged_into,
    false as is_declared
from moves
left join births as old_record on moves.patient_id = old_record.patient_id
left join births as new_record on moves.merged_into = new_record.patient_id
where
    not moves.keeps_an_admission
    and moves.patient_id not in (
        select declarations.patient_id from declarations
        where declarations.place = 1 and declarations.merged_into is not null
    )
group by moves.patient_id
having
    min(moves.merged_into) = max(moves.merged_into)
    and bool_and(coalesce(old_record.born_on = new_record.born_on, true))
