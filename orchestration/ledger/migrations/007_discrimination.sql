create table {ledger}.discrimination_rows (
    run_id integer not null,
    model text not null,
    release_id text,
    state text not null,
    message text not null,
    first_day date,
    last_day date,
    auroc double precision,
    auroc_low double precision,
    auroc_high double precision,
    reference_auroc double precision
);
