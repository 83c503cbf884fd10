select
    releases.release_id,
    releases.model,
    releases.origin,
    releases.population,
    releases.source,
    releases.added_at,
    releases.added_by,
    releases.document,
    in_use.release_id is not null as is_active
from {ledger}.releases as releases
left join (
    select promotions.release_id from {ledger}.promotions as promotions
    where promotions.promotion_id in (
        select max(later.promotion_id) from {ledger}.promotions as later
        group by later.model
    )
) as in_use on releases.release_id = in_use.release_id
