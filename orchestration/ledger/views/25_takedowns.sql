select
    restated_run_id as run_id,
    kind,
    model,
    reason,
    taken_down_at,
    patients
from {ledger}.takedowns
where restated_run_id = (
    select coalesce(max(shown.run_id), 0) from {ledger}.run_ends as shown
    where shown.status = 'published'
)
