alter table {ledger}.quality_results add column unit text;
alter table {ledger}.quality_results add column lowest double precision;
alter table {ledger}.quality_results add column highest double precision;

-- One message for all the failures that share a cause. Null where the row's own message serves.
alter table {ledger}.quality_results add column summary text;

drop table if exists {staging}.changed_findings;
