select
    releases.release_id,
    releases.model,
    releases.origin,
    releases.population,
    releases.source,
    releases.added_at,
    releases.added_by,
    releases.document,
    exists (
        select 1 from {ledger}.promotions as promotions
        where
            promotions.release_id = releases.release_id
            and promotions.promotion_id = (
                select max(later.promotion_id) from {ledger}.promotions as later
                where later.model = releases.model
            )
    ) as is_active
from {ledger}.releases as releases
