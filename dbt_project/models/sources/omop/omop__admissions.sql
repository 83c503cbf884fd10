{{ keep_by_line('admissions') }}

{% set destination = 'coalesce(visits.discharged_to_concept_id, visits.discharge_to_concept_id)' %}
{% set destination_value = 'coalesce(visits.discharged_to_source_value, visits.discharge_to_source_value)' %}
{% set origin = 'coalesce(visits.admitted_from_concept_id, visits.admitting_source_concept_id)' %}
{% set first_death_load = '(select min(earliest._load_id) from ' ~ stored('omop', 'death') ~ ' as earliest)' %}

with death_loads as (
    select
        person_id,
        max(_load_id) as _load_id
    from {{ stored('omop', 'death') }} as deaths
    group by person_id
),

classed as (
    select
        visits.*,
        {{ omop_visit_class('visits') }} as visit_class
    from {{ omop_rows(
        'visit_occurrence',
        {'person_id': new_values('omop', 'death', 'person_id')},
        also_all_after=[first_death_load, last_load_of('omop', 'care_site')]
    ) }} as visits
),

visits as (
    select
        visits.visit_occurrence_id as admission_id,
        visits.person_id as patient_id,
        visits.specialty,
        visits.expected_discharge_at,
        visits.visit_occurrence_id as _row_key,
        visits._file_id,
        visits._line,
        coalesce(
            visits._fault,
            case when visits.visit_class is null and visits._absent is null then 'unknown_encounter_class' end
        ) as _fault,
        {{ no_text() }} as age,
        case
            when visits.visit_class is null
                then {{ omop_labels('visits.visit_concept_id', 'visits.visit_source_value') }}
        end as status,
        {{ omop_time('visits.visit_start') }} as admitted_at,
        {{ omop_end('visits.visit') }} as discharged_at,
        {{ omop_time('deaths.death') }} as died_at,
        coalesce(
            {{ omop_meaning(destination, destination_value, ['died', 'ecmo_transfer']) }},
            {{ omop_labels(destination, destination_value, 'destinations.concept_name') }},
            {{ outcome_without_destination('deaths.person_id', first_death_load) }}
        ) as outcome,
        coalesce(
            visits.admission_type,
            {{ omop_meaning('visits.visit_concept_id', 'visits.visit_source_value', ['emergency', 'elective']) }},
            {{ omop_meaning(origin, 'null', ['emergency']) }}
        ) as admission_type,
        {{ omop_care_site_name('sites') }} as hospital,
        {{ greatest_of(['visits._load_id', 'death_loads._load_id', first_death_load, last_load_of('omop', 'concept'), last_load_of('omop', 'care_site')]) }} as _load_id,
        case
            {{ omop_absence('visits') }}
            when visits.visit_class = 'other' then 'not_an_admission'
        end as _unused
    from classed as visits
    left join {{ current_rows('omop', 'death', ['person_id']) }} as deaths
        on visits.person_id = deaths.person_id
    left join death_loads on visits.person_id = death_loads.person_id
    left join {{ omop_care_sites() }} as sites on visits.care_site_id = sites.care_site_id
    left join {{ omop_concepts() }} as destinations on {{ destination }} = destinations.concept_id
)

{{ with_replaced_versions('admissions', 'visits') }}

union all

{{ bad_lines_as('admissions', rows_to_read(stored('omop', 'death'))) }}
