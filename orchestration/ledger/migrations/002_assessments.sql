create table {ledger}.assessments (
    assessment_id integer primary key,
    kind text not null,
    model text not null,
    release_id text,
    made_at timestamp not null,
    made_by text not null,
    as_of timestamp not null,
    options text not null,
    development_start date,
    development_end date,
    only_hospital text,
    held_out_hospital text,
    active_release_id text,
    passed boolean not null,
    refusals text,
    checks text not null,
    report_file text not null
);

create table {ledger}.assessment_figures (
    assessment_id integer not null,
    sample text not null,
    subgroup_kind text,
    subgroup text,
    comparator text,
    measure text not null,
    value double precision not null,
    low double precision,
    high double precision,
    admissions integer,
    deaths integer
);

alter table {ledger}.promotions add column assessment_id integer;
alter table {ledger}.promotions add column overridden text;
