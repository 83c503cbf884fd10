select
    acceptance_id,
    finding,
    check_name,
    feed,
    timestamp '1970-01-01 00:00:00' + began * interval '1' hour as since,
    is_lasting,
    made_at,
    made_by,
    reason
from {ledger}.acceptances
