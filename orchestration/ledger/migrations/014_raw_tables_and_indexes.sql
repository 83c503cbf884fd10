-- The loader's own tables. Earlier versions made each at its first use, so an older warehouse may
-- have any of them already, some with fewer columns.
create table if not exists {raw}.files (
    file_id integer not null,
    load_id integer not null,
    table_name text not null,
    path text not null,
    content_hash text not null,
    size bigint not null,
    rows_read bigint not null,
    rows_stored bigint not null,
    rows_withdrawn bigint not null,
    loaded_at timestamp not null
);
alter table {raw}.files add column if not exists rows_forgotten bigint;
update {raw}.files set rows_forgotten = 0 where rows_forgotten is null;

-- Every file that a load looked at. `is_delivery` stays null until a load has rehashed old gzips.
create table if not exists {raw}.sightings (
    load_id integer not null,
    table_name text not null,
    path text not null,
    content_hash text not null,
    size bigint not null,
    mtime_ns bigint not null,
    ctime_ns bigint not null
);
alter table {raw}.sightings add column if not exists is_delivery boolean;

create table if not exists {raw}.withdrawals (
    file_id integer not null,
    reason text not null,
    withdrawn_by text not null,
    withdrawn_at timestamp not null
);

-- The stored lines of `of_file_id` whose keys came again in `file_id`.
create table if not exists {raw}.repeats (
    file_id integer not null,
    of_file_id integer not null,
    first_line bigint not null,
    last_line bigint not null
);

create table if not exists {raw}.layouts (raw_name text, load_id integer, since integer, layout text);
create table if not exists {raw}.tallies (table_name text, basis text, tally text);
create table if not exists {raw}.hashers (load_id integer, probe bigint);
create table if not exists {raw}.forgotten (kind text, digest text, made_at timestamp, made_by text);

-- Left empty here. The next load decides its one row from the ids that are already stored.
create table if not exists {raw}.id_rules (mends_ids boolean);

create table if not exists {raw}.site_words (subject text, word text, meaning text);
create table if not exists {raw}.site_codes (code text, concept text, unit text, specimen text);
alter table {raw}.site_codes add column if not exists unit_override text;
alter table {raw}.site_codes add column if not exists specimen_override text;
alter table {raw}.site_codes add column if not exists value_map text;

-- The indexes of the tables from migrations 1 to 10. An older warehouse keeps those that it has.
create index on {ledger}.quality_results (run_id);
create index on {ledger}.row_accounts (run_id);
create index on {ledger}.input_accounts (run_id);
create index on {ledger}.score_revisions (admission_id);
create index on {ledger}.score_revisions (revision_id);
create index on {ledger}.score_revisions (run_id);
create index on {ledger}.score_terms (revision_id);
create index on {ledger}.admission_outcomes (admission_id);
create index on {ledger}.admission_outcomes (run_id);
create index on {ledger}.admission_details (admission_id);
create index on {ledger}.admission_details (run_id);
create index on {ledger}.ward_rows (run_id);
create index on {ledger}.forecast_rows (run_id);
create index on {ledger}.performance_rows (run_id);
create index on {ledger}.input_rows (run_id);
create index on {ledger}.withdrawn_scores (admission_id);
create index on {ledger}.faulty_scores (admission_id);
