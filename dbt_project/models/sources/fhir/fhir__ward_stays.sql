{{ keep_by_line('ward_stays') }}

with stays as (
    select
        stays.started_at,
        stays.ended_at,
        places.bed,
        stays.id as _row_key,
        stays._load_id,
        stays._file_id,
        stays._line,
        {{ no_text() }} as _fault,
        stays.location_status as status,
        coalesce(encounters.admission_id, stays.id) as admission_id,
        coalesce(places.ward, stays.location_name, stays.location_id) as ward,
        coalesce(
            {{ meaning_among('fhir', "concat_ws('|', places.labels, stays.location_name, stays.location_id)", ['icu']) }},
            {{ meaning_of('level_of_care', 'places.labels') }},
            places.kind
        ) as level_of_care,
        case
            when stays.part is null then 'encounter'
            when not encounters.took_place or stays.location_status in ('planned', 'reserved')
                then 'did_not_take_place'
            when encounters.admission_id is null then 'no_admission'
        end as _unused
    from {{ fhir_rows('encounter', {'id': changed_ids('fhir_encounters')}) }} as stays
    left join {{ ref('fhir_encounters') }} as encounters on stays.id = encounters.id
    left join {{ ref('fhir_places') }} as places on stays.location_id = places.id
    where stays._fault is null
)

-- An encounter's own row is kept until here, to show that a version with no locations is the newest.
select * from ({{ with_replaced_versions('ward_stays', 'stays') }}) as versions
where _unused is distinct from 'encounter'
