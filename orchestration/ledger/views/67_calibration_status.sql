select
    runs.as_of,
    verdicts.*,
    verdicts.state = 'miscalibrated' as is_miscalibrated,
    runs.as_of_local
from {ledger}.calibration_rows as verdicts
inner join {reporting}.runs as runs on verdicts.run_id = runs.run_id
where runs.is_shown
