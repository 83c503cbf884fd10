{% set is_within_ward = "in ('bd', 'ro')" %}

with locations as (
    select * from {{ current_rows('fhir', 'location', ['id'], may_be_absent=false) }} as locations
)

select
    own.id,
    case
        when parents.form {{ is_within_ward }} and grandparents.id is not null
            then coalesce(grandparents.name, grandparents.id)
        when own.form {{ is_within_ward }} and parents.id is not null then coalesce(parents.name, parents.id)
        else coalesce(own.name, own.id)
    end as ward,
    case when own.form {{ is_within_ward }} then own.name end as bed,
    coalesce(own.kind, parents.kind, grandparents.kind) as kind,
    concat_ws('|', own.labels, parents.labels, grandparents.labels) as labels
from locations as own
left join locations as parents on own.parent_id = parents.id
left join locations as grandparents on parents.parent_id = grandparents.id
