{{ keep_by_line('medications') }}

with administrations as (
    select
        given.dose,
        given.unit,
        given.started_at as started_text,
        given.ended_at as ended_text,
        given.id as _row_key,
        given._file_id,
        given._line,
        given._fault,
        -- FHIR's hold halts a dose that has begun.
        nullif(given.status, 'on-hold') as status,
        coalesce(encounters.admission_id, given.encounter_id, '') as admission_id,
        coalesce(given.name, products.name) as drug,
        case
            when given.route_code != given.route then given.route_code || '|' || given.route else given.route
        end as route,
        {{ greatest_of(['given._load_id', 'products._load_id']) }} as _load_id,
        case
            when {{ status_of('medication', "nullif(given.status, 'on-hold')") }} != 'stands' then 'dose_not_given'
            when encounters.admission_id is null then 'no_admission'
            when coalesce(given.name, products.name) is null then 'drug_not_named'
        end as _unused
    from {{ fhir_rows_of_encounters(
        'medication_administration', {'medication_id': new_values('fhir', 'medication', 'id')}
    ) }} as given
    left join {{ ref('fhir_encounters') }} as encounters on given.encounter_id = encounters.id
    left join {{ current_rows('fhir', 'medication', ['id'], may_be_absent=false) }} as products
        on given.medication_id = products.id
),

doses as (
    {{ doses_over_periods('administrations') }}
)

{{ with_replaced_versions('medications', 'doses') }}
