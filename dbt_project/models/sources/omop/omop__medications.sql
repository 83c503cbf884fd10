{{ keep_by_line('medications') }}

with named as (
    select
        exposures.*,
        admissions.admission_id is not null as is_admitted,
        'type:' || nullif(exposures.drug_type_concept_id, '0') as record_type,
        -- An ingredient's name does not tell a cream from a tablet, which the source's may.
        case
            when standard.reads_as is null and {{ matches('vocabulary.concept_name', '[0-9]') }}
                then vocabulary.concept_name
            else concat_ws(' ', coalesce(standard.reads_as, vocabulary.concept_name), exposures.drug_source_value)
        end as drug,
        coalesce(routes.reads_as, exposures.route_source_value, route_names.concept_name) as route,
        -- A concept that is neither in the seed nor in the vocabulary may be a product too.
        standard.reads_as is null and coalesce(exposures.drug_concept_id, '0') != '0'
        and coalesce({{ matches('vocabulary.concept_name', '[0-9]') }}, true) as is_product
    from {{ omop_rows_of_visits('drug_exposure') }} as exposures
    left join {{ ref('omop_visits') }} as admissions
        on exposures.visit_occurrence_id = admissions.admission_id
    left join {{ ref('omop_concepts') }} as standard on exposures.drug_concept_id = standard.concept_id
    left join {{ omop_concepts() }} as vocabulary on nullif(exposures.drug_concept_id, '0') = vocabulary.concept_id
    left join {{ ref('omop_concepts') }} as routes on exposures.route_concept_id = routes.concept_id
    left join {{ omop_concepts() }} as route_names on nullif(exposures.route_concept_id, '0') = route_names.concept_id
),

{% set is_counted = matches('lower(named.drug)', '[0-9].*[^a-z](tab|cap)(let|sule)?s?([^a-z]|$)') %}
exposures as (
    select
        named.visit_occurrence_id as admission_id,
        named.drug,
        named.route,
        named.quantity as dose,
        named.record_type as status,
        named.drug_exposure_id as _row_key,
        named._load_id,
        named._file_id,
        named._line,
        named._fault,
        -- The model counts a product's quantity in tablets or millilitres, but some databases give the
        -- dose there. A unit of mass beside a product may be the dose's or the strength's.
        case
            when named.dose_unit_source_value is null then case when {{ is_counted }} then 'tablet' end
            when {{ matches('lower(named.dose_unit_source_value)', '^[{]?(tab|tbl|cap)') }}
                then named.dose_unit_source_value
            when named.is_product or {{ is_counted }} then named.dose_unit_source_value || ', or units of the product'
            else named.dose_unit_source_value
        end as unit,
        {{ omop_time('named.drug_exposure_start') }} as started_text,
        -- Midnight stands for an unknown time, so the drug may have run until that day's end.
        case
            when named.drug_exposure_end_datetime not like '% 00:00:00' then named.drug_exposure_end_datetime
            when substr(named.drug_exposure_end_datetime, 1, 10) > substr(named.drug_exposure_start_date, 1, 10)
                then substr(named.drug_exposure_end_datetime, 1, 10)
        end as ended_text,
        case
            {{ omop_absence('named') }}
            when not named.is_admitted then 'no_admission'
            when {{ status_of('medication', 'named.record_type') }} != 'stands' then 'dose_not_given'
        end as _unused
    from named
),

doses as (
    {{ doses_over_periods('exposures') }}
)

{{ with_replaced_versions('medications', 'doses') }}
