select
    promotion_id,
    model,
    release_id,
    action,
    covers_after,
    made_at,
    made_by,
    reason,
    assessment_id,
    overridden
from {ledger}.promotions
