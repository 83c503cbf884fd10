select
    runs.as_of,
    runs.as_of_local,
    verdicts.*,
    verdicts.state = 'fallen' as has_fallen
from {ledger}.discrimination_rows as verdicts
inner join {reporting}.runs as runs on verdicts.run_id = runs.run_id
where runs.is_shown
