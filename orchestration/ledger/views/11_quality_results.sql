select
    results.run_id,
    runs.as_of,
    results.check_name,
    results.tool,
    results.subject,
    results.severity,
    results.passed,
    results.observed,
    results.message,
    results.category,
    results.since,
    results.finding
from {ledger}.quality_results as results
inner join {ledger}.run_ends as runs on results.run_id = runs.run_id
