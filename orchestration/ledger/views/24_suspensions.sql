select
    *,
    action = 'suspend' and suspension_id = max(suspension_id) over (partition by model) as is_in_force
from {ledger}.suspensions
