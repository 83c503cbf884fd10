select accounts.* from {ledger}.row_accounts as accounts
inner join {ledger}.run_ends as runs on accounts.run_id = runs.run_id
