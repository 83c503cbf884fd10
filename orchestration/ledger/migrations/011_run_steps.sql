-- What a run was asked for, so that any process can carry it on.
alter table {ledger}.run_starts add column requested_as_of text;
alter table {ledger}.run_starts add column full_refresh boolean;

-- The steps that the newest run and the last published one have finished, each with its result as JSON.
create table {ledger}.run_steps (
    step_run_id integer not null,
    step text not null,
    finished_at timestamp not null,
    result text not null
);
