{{ keep_by_line('patients') }}

{% set month = "coalesce(people.month_of_birth, '7')" %}
{% set day = "coalesce(people.day_of_birth, case when people.month_of_birth is null then '1' else '15' end)" %}

with patients as (
    select
        people.person_id as patient_id,
        people.person_source_value as display_id,
        {{ no_text() }} as merged_into,
        people.person_id as _row_key,
        people._load_id,
        people._file_id,
        people._line,
        people._fault,
        -- The middle of a year or month is least far from the truth.
        coalesce(
            case when {{ birth_date_in('people.birth_datetime') }} is not null then people.birth_datetime end,
            people.year_of_birth || '-' || lpad({{ month }}, 2, '0') || '-' || lpad({{ day }}, 2, '0')
        ) as birth_date,
        coalesce(sexes.reads_as, people.gender_source_value) as sex,
        coalesce(races.reads_as, people.race_source_value) as ethnicity,
        case {{ omop_absence('people') }} end as _unused
    from {{ omop_rows('person') }} as people
    left join {{ ref('omop_concepts') }} as sexes on people.gender_concept_id = sexes.concept_id
    left join {{ ref('omop_concepts') }} as races on people.race_concept_id = races.concept_id
)

{{ with_replaced_versions('patients', 'patients') }}
