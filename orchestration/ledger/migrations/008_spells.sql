-- Null in earlier rows, where each stay was a spell of its own.
alter table {ledger}.admission_outcomes add column spell_ended_at timestamp;
