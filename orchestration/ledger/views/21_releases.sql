select
    releases.release_id,
    releases.model,
    releases.origin,
    releases.population,
    releases.source,
    releases.added_at,
    releases.added_by,
    releases.document,
    spells.release_id is not null and spells.ended_by is null as is_active,
    case when spells.ended_by = 'rollback' then spells.ending_id end as rollback_id,
    releases.release_id in (
        select shadows.release_id from {ledger}.shadows as shadows
        group by shadows.release_id
        having max(case when shadows.action = 'start' then shadows.shadow_id end) = max(shadows.shadow_id)
    ) as is_shadow
from {ledger}.releases as releases
left join (
    select
        release_id,
        lead(action) over in_order as ended_by,
        lead(promotion_id) over in_order as ending_id,
        row_number() over (partition by release_id order by promotion_id desc) as recency
    from {ledger}.promotions
    window in_order as (partition by model order by promotion_id)
) as spells on releases.release_id = spells.release_id and spells.recency = 1
