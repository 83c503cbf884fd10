-- Race is recorded at each admission. The first is used, so that no later stay edits an earlier one.
with races as (
    select
        subject_id,
        race,
        max(_load_id) over (partition by subject_id) as _load_id,
        row_number() over (partition by subject_id order by admittime, hadm_id) as place
    from (
        select
            *,
            rank() over (partition by subject_id, hadm_id order by _file_id desc) as recency
        from {{ stored('mimic_iv', 'admissions') }} as admissions
    ) as versions
    where recency = 1
)

select
    patients.subject_id as patient_id,
    cast(null as varchar) as birth_date,
    patients.gender as sex,
    races.race as ethnicity,
    cast(null as varchar) as display_id,
    cast(null as varchar) as merged_into,
    {{ greatest_of(['patients._load_id', 'races._load_id']) }} as _load_id,
    patients._file_id,
    patients._line,
    patients._fault,
    cast(null as varchar) as _unused
from {{ stored('mimic_iv', 'patients') }} as patients
left join races on patients.subject_id = races.subject_id and races.place = 1
