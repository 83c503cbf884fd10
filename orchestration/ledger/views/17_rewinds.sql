select
    rewind_id,
    after_run,
    from_as_of,
    to_as_of,
    made_at,
    made_by,
    reason
from {ledger}.rewinds
