-- When the schedule next starts a run (UTC). Null where it has only one a day.
alter table {ledger}.run_settings add column next_run_at timestamp;

-- As is_live, but for any revision and not only the first. Null in earlier rows.
alter table {ledger}.score_revisions add column is_timely boolean;
