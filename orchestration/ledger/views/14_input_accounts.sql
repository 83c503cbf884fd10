select accounts.* from {ledger}.input_accounts as accounts
inner join {ledger}.run_ends as runs on accounts.run_id = runs.run_id
