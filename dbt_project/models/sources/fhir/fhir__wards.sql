with locations as (
    select
        id as _row_key,
        _load_id,
        _file_id,
        _line,
        _fault,
        coalesce(name, id) as ward,
        {{ no_text() }} as beds,
        {{ no_text() }} as hospital,
        case when coalesce(form, '') != 'wa' then 'not_a_ward' end as _unused
    from {{ stored('fhir', 'location') }} as locations
)

{{ with_replaced_versions('wards', 'locations') }}
