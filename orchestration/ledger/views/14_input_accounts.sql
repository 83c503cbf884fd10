select
    accounts.run_id,
    accounts.table_name,
    accounts.disposition,
    accounts.reason,
    accounts.row_count
from {ledger}.input_accounts as accounts
inner join {ledger}.run_ends as runs on accounts.run_id = runs.run_id
