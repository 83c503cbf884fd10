select
    restated_run_id as run_id,
    kind,
    model,
    reason,
    taken_down_at,
    patients
from {ledger}.takedowns
where restated_run_id = {{ shown_run() }}
