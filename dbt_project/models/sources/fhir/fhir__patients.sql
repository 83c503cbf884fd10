with patients as (
    select
        id as patient_id,
        birth_date,
        gender as sex,
        race as ethnicity,
        record_number as display_id,
        id as _row_key,
        _load_id,
        _file_id,
        _line,
        _fault,
        {{ no_text() }} as _unused
    from {{ stored('fhir', 'patient') }} as patients
)

{{ with_replaced_versions('patients', 'patients') }}
