with exposures as (
    select
        exposures.visit_occurrence_id as admission_id,
        exposures.quantity as dose,
        exposures.dose_unit_source_value as unit,
        exposures.drug_exposure_end_datetime as ended_text,
        exposures.drug_exposure_id as _row_key,
        exposures._load_id,
        exposures._file_id,
        exposures._line,
        exposures._fault,
        {{ no_text() }} as status,
        -- An ingredient's name does not tell a cream from a tablet, which the source's may.
        concat_ws(' ', coalesce(standard.reads_as, vocabulary.concept_name), exposures.drug_source_value) as drug,
        coalesce(routes.reads_as, exposures.route_source_value, route_names.concept_name) as route,
        {{ omop_time('exposures.drug_exposure_start') }} as started_text,
        case
            {{ omop_absence('exposures') }}
            when admissions.visit_occurrence_id is null then 'no_admission'
            when {{ omop_meaning('exposures.drug_type_concept_id', 'null', ['prescription']) }} is not null
                then 'dose_not_given'
        end as _unused
    from {{ stored('omop', 'drug_exposure') }} as exposures
    left join {{ ref('omop_admissions') }} as admissions
        on exposures.visit_occurrence_id = admissions.visit_occurrence_id
    left join {{ ref('omop_concepts') }} as standard on exposures.drug_concept_id = standard.concept_id
    left join {{ omop_concepts() }} as vocabulary on nullif(exposures.drug_concept_id, '0') = vocabulary.concept_id
    left join {{ ref('omop_concepts') }} as routes on exposures.route_concept_id = routes.concept_id
    left join {{ omop_concepts() }} as route_names on nullif(exposures.route_concept_id, '0') = route_names.concept_id
),

doses as (
    {{ doses_over_periods('exposures') }}
)

{{ with_replaced_versions('medications', 'doses') }}
