alter table {ledger}.quality_results add column category text;
alter table {ledger}.quality_results add column since timestamp;
alter table {ledger}.quality_results add column finding text;

-- A digest of the settings and acceptances that the run's findings were reached under.
alter table {ledger}.run_ends add column quality_rules text;

-- Every finding in the site's history, as each run saw it. Hours are counted from 1970.
create table {ledger}.findings (
    run_id integer not null,
    check_name text not null,
    feed text not null,
    place text not null,
    confined_to text not null,
    began integer not null,
    noticed integer not null,
    ended integer,
    cleared integer,
    usual double precision not null,
    spread double precision not null,
    seen double precision not null,
    withholds boolean not null,
    acceptance_id integer
);

create table {ledger}.acceptances (
    acceptance_id integer primary key,
    finding text not null,
    check_name text not null,
    feed text not null,
    place text not null,
    confined_to text not null,
    began integer not null,
    last_hour integer not null,
    is_lasting boolean not null,
    made_at timestamp not null,
    made_by text not null,
    reason text not null
);
