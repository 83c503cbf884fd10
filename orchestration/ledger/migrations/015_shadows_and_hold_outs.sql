-- A shadow release's scores are revisions like any other, marked with that release.
alter table {ledger}.score_revisions add column shadow_of text;

create table {ledger}.shadows (
    shadow_id integer primary key,
    release_id text not null,
    action text not null,
    made_at timestamp not null,
    made_by text not null
);

create table {ledger}.shadow_performance_rows as select * from {ledger}.performance_rows limit 0;

alter table {ledger}.assessments add column held_out_since date;
alter table {ledger}.assessments add column held_out_share double precision;
