alter table {ledger}.board_rows add column doubts text;
alter table {ledger}.board_rows add column is_getting_sicker boolean;
alter table {ledger}.board_rows add column news2_at_least integer;
alter table {ledger}.board_rows add column news2_missing text;
alter table {ledger}.board_rows add column news2_shown integer;
alter table {ledger}.board_rows add column news2_shown_text text;
alter table {ledger}.board_rows add column news2_shown_at timestamp;
alter table {ledger}.board_rows add column news2_round_drivers text;
alter table {ledger}.board_rows add column news2_priority text;
alter table {ledger}.board_rows add column news2_before integer;
alter table {ledger}.board_rows add column news2_trend text;
alter table {ledger}.board_rows add column news2_change_text text;
alter table {ledger}.board_rows add column review_not_checked text;
alter table {ledger}.board_rows add column set_aside_reason text;

alter table {ledger}.ward_rows add column in_doubt integer;
alter table {ledger}.ward_rows add column set_aside integer;
alter table {ledger}.ward_rows add column priority_unknown integer;
alter table {ledger}.ward_rows add column trend_unknown integer;

-- The board on show stays until the next run, so the pages need the new columns filled in.
update {ledger}.board_rows set
    is_getting_sicker = coalesce(dynamic_48h_trend = 'rising' and dynamic_48h_band in ('high', 'raised'), false),
    news2_shown = news2_points,
    news2_shown_text = cast(news2_points as text),
    news2_shown_at = case when news2_points is not null then news2_time end,
    news2_priority = case
        when news2_band = 'high' then 'high'
        when news2_band != 'low' or news2_later_alert is not null then 'raised'
        else news2_band
    end,
    review_not_checked = case when review_status = 'ranked' then 'bloods and organ support' end
where run_id = (select max(run_id) from {ledger}.run_ends where status = 'published');

update {ledger}.ward_rows 
set in_doubt = 0, set_aside = 0, priority_unknown = without_news2, trend_unknown = unscored + rank_only
where run_id = (select max(run_id) from {ledger}.run_ends where status = 'published');

create table {ledger}.suspensions (
    suspension_id integer primary key,
    model text not null,
    action text not null,
    reason text,
    made_at timestamp not null,
    made_by text not null
);

-- These three are derived, and are rewritten between runs. A column named run_id would promise that
-- a published run's rows never change. The last two must keep the columns of the tables they copy.
create table {ledger}.takedowns (
    restated_run_id integer not null,
    kind text not null,
    model text,
    reason text,
    taken_down_at timestamp not null,
    patients integer not null
);
create table {ledger}.restated_board_rows as select * from {ledger}.board_rows limit 0;
alter table {ledger}.restated_board_rows rename column run_id to restated_run_id;
create table {ledger}.restated_ward_rows as select * from {ledger}.ward_rows limit 0;
alter table {ledger}.restated_ward_rows rename column run_id to restated_run_id;

-- All of an admission's revisions from one run, which used a load that has since been withdrawn.
create table {ledger}.withdrawn_scores (
    admission_id text not null,
    scoring_run_id integer not null
);

-- Revisions that the run found to have been made from a faulty feed.
create table {ledger}.faulty_scores (
    run_id integer not null,
    admission_id text not null,
    revision_id bigint not null,
    prediction_time timestamp not null,
    cause text not null
);

-- Those of them whose finding has since been accepted as a real change.
create table {ledger}.cleared_scores (
    admission_id text not null,
    revision_id bigint not null
);
