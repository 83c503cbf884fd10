with encounters as (
    select
        id,
        parent_id,
        started_at,
        labels,
        coalesce({{ status_of('admission', 'encounters.status') }} in ('stands', 'ended'), true) as took_place,
        {{ encounter_class('fhir', 'encounters.labels') }} as encounter_class
    from {{ current_rows('fhir', 'encounter', ['id'], may_be_absent=false) }} as encounters
    where part is null and id != ''
)

select
    own.id,
    own.started_at,
    own.took_place,
    own.encounter_class,
    {{ meaning_among('fhir', 'own.labels', ['emergency']) }} is not null as is_emergency,
    case
        when grandparents.encounter_class = 'admission' and grandparents.took_place then grandparents.id
        when parents.encounter_class = 'admission' and parents.took_place then parents.id
        when own.encounter_class = 'admission' and own.took_place then own.id
    end as admission_id
from encounters as own
left join encounters as parents on own.parent_id = parents.id
left join encounters as grandparents on parents.parent_id = grandparents.id
