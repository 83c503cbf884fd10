with encounters as (
    select
        id,
        parent_id,
        started_at,
        labels,
        coalesce(status, '') not in ('planned', 'cancelled', 'entered-in-error') as took_place,
        {{ meaning_among('fhir', 'encounters.labels', ['admission']) }} is not null as is_inpatient
    from {{ current_rows('fhir', 'encounter', ['id'], may_be_absent=false) }} as encounters
    where part is null and id != ''
)

select
    own.id,
    own.started_at,
    own.took_place,
    {{ meaning_among('fhir', 'own.labels', ['emergency']) }} is not null as is_emergency,
    case
        when grandparents.is_inpatient and grandparents.took_place then grandparents.id
        when parents.is_inpatient and parents.took_place then parents.id
        when own.is_inpatient and own.took_place then own.id
    end as admission_id
from encounters as own
left join encounters as parents on own.parent_id = parents.id
left join encounters as grandparents on parents.parent_id = grandparents.id
