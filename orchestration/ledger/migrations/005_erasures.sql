create table {ledger}.erasures (
    erasure_id integer primary key,
    made_at timestamp not null,
    made_by text not null,
    erased_at timestamp not null,
    patients integer not null,
    admissions integer not null,
    input_rows bigint not null,
    derived_rows bigint not null,
    is_purged boolean not null
);
