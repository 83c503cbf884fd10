select
    suspension_id,
    model,
    action,
    reason,
    made_at,
    made_by,
    action = 'suspend' and suspension_id = max(suspension_id) over (partition by model) as is_in_force
from {ledger}.suspensions
