{{ keep_by_line('diagnoses') }}

{% set people = 'select person_id from ' ~ omop_rows_of_visits('condition_occurrence') ~ ' as touched' %}
{% set started_at = omop_time('conditions.condition_start') %}
{% set icd_shape = '^([A-Z][0-9][0-9A-Z][.]?[0-9A-Z]{0,4}|E?[0-9]{3}[.]?[0-9]{0,2})$' %}

with coded as (
    select
        conditions.person_id as patient_id,
        admissions.admission_id,
        conditions.condition_occurrence_id as _row_key,
        conditions._load_id,
        conditions._file_id,
        conditions._line,
        conditions._fault,
        conditions._absent,
        {{ no_text() }} as status,
        case
            when vocabulary.vocabulary_id like 'ICD10%' then 'ICD10:' || vocabulary.concept_code
            when vocabulary.vocabulary_id = 'ICD9CM' then 'ICD9:' || vocabulary.concept_code
            when standard.reads_as is not null then standard.reads_as
            when
                coalesce(vocabulary.vocabulary_id, '') not in ('Read', 'ICD9Proc')
                and {{ matches('upper(conditions.condition_source_value)', icd_shape) }}
                then conditions.condition_source_value
        end as code,
        -- Diagnoses that are coded after a stay carry the date of its start, so they count from
        -- discharge. An admission diagnosis (32890) or a problem list's entry (32840) is known at once.
        case
            when conditions.available_at is not null then conditions.available_at
            when
                admissions.admission_id is null
                or conditions.condition_status_concept_id = '32890'
                or conditions.condition_type_concept_id = '32840'
                then {{ started_at }}
        end as recorded_at
    from {{ omop_rows('condition_occurrence', {'person_id': people}) }} as conditions
    left join {{ ref('omop_visits') }} as admissions
        on conditions.visit_occurrence_id = admissions.admission_id
    left join {{ ref('omop_concepts') }} as standard on conditions.condition_concept_id = standard.concept_id
    left join {{ omop_concepts() }} as vocabulary on conditions.condition_source_concept_id = vocabulary.concept_id
),

judged as (
    select
        coded.*,
        case {{ omop_absence('coded') }} end as _unused
    from coded
)

{{ first_recordings('judged', people) }}
