alter table {ledger}.run_settings add column unlisted_admissions integer;
