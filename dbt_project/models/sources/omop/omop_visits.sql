{% set is_changed = 'visits.visit_occurrence_id in (' ~ new_values('omop', 'visit_occurrence', 'visit_occurrence_id') ~ ')' %}

with admissions as (
    select visits.visit_occurrence_id
    from {{ current_rows('omop', 'visit_occurrence', ['visit_occurrence_id']) }} as visits
    where {{ if_reading_changes(is_changed) }} and {{ omop_visit_class('visits') }} = 'admission'
),

standing as (
    select distinct
        visits.visit_occurrence_id as id,
        admissions.visit_occurrence_id as admission_id
    from {{ rows_to_read(stored('omop', 'visit_occurrence')) }} as visits
    left join admissions on visits.visit_occurrence_id = admissions.visit_occurrence_id
    where visits.visit_occurrence_id != ''
)

{{ changed_answers('standing', ['admission_id']) }}
