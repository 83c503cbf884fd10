-- An encounter's admission depends on its parent and grandparent.
with fresh as (
    {{ new_values('fhir', 'encounter', 'id') }}
),

children as (
    {{ with_linked('fresh', 'encounter', 'parent_id', 'id') }}
),

to_read as (
    {{ with_linked('children', 'encounter', 'parent_id', 'id') }}
),

with_parents as (
    {{ with_linked('to_read', 'encounter', 'id', 'parent_id') }}
),

related as (  -- noqa: ST03
    {{ with_linked('with_parents', 'encounter', 'id', 'parent_id') }}
),

encounters as (
    select
        id,
        parent_id,
        started_at,
        labels,
        coalesce({{ status_of('admission', 'encounters.status') }} in ('stands', 'ended'), true) as took_place,
        {{ encounter_class('fhir', 'encounters.labels') }} as encounter_class
    from {{ current_rows('fhir', 'encounter', ['id'], may_be_absent=false) }} as encounters
    where part is null and id != '' and {{ if_reading_changes('id in (select id from related)') }}
),

standing as (
    select
        to_read.id,
        own.started_at,
        own.took_place,
        own.encounter_class,
        {{ meaning_among('fhir', 'own.labels', ['emergency']) }} is not null as is_emergency,
        case
            when grandparents.encounter_class = 'admission' and grandparents.took_place then grandparents.id
            when parents.encounter_class = 'admission' and parents.took_place then parents.id
            when own.encounter_class = 'admission' and own.took_place then own.id
        end as admission_id
    from to_read
    left join encounters as own on to_read.id = own.id
    left join encounters as parents on own.parent_id = parents.id
    left join encounters as grandparents on parents.parent_id = grandparents.id
    where to_read.id != ''
)

{{ changed_answers('standing', ['started_at', 'took_place', 'encounter_class', 'is_emergency', 'admission_id']) }}
