-- is_whole_hospital marks the site's total, and is_hospital_total that of one of its hospitals.
alter table {ledger}.forecast_rows add column hospital text;
alter table {ledger}.forecast_rows add column is_hospital_total boolean;
alter table {ledger}.forecast_rows add column method text;
alter table {ledger}.forecast_rows add column risk_release_id text;

alter table {ledger}.backtest_rows add column method text;
alter table {ledger}.backtest_rows add column error_of_model double precision;

create table {ledger}.recent_occupancy (
    run_id integer not null,
    is_whole_hospital boolean not null,
    hospital text,
    counted_at timestamp not null,
    occupied integer not null
);

-- The planned admissions that each run knew of. The hospital is empty where none was given.
create table {ledger}.bookings (
    run_id integer not null,
    hospital text not null,
    horizon_hours integer not null,
    planned_arrivals integer not null
);

create table {ledger}.discharge_chances (
    run_id integer not null,
    admission_id text not null,
    discharge_chance_24h double precision not null,
    discharge_chance_48h double precision not null
);

create table {ledger}.discharge_backtest_rows (
    run_id integer not null,
    horizon_hours integer not null,
    lowest_chance double precision not null,
    highest_chance double precision not null,
    patient_days integer not null,
    expected_discharges double precision not null,
    observed_discharges integer not null,
    auroc double precision
);

alter table {ledger}.board_patients add column is_stable boolean;
alter table {ledger}.board_patients add column discharge_barriers text;
alter table {ledger}.board_patients add column discharge_cautions text;
alter table {ledger}.board_patients add column discharge_not_checked text;
alter table {ledger}.board_patients add column priority_before text;
alter table {ledger}.restated_board_patients add column is_stable boolean;
alter table {ledger}.restated_board_patients add column discharge_barriers text;
alter table {ledger}.restated_board_patients add column discharge_cautions text;
alter table {ledger}.restated_board_patients add column discharge_not_checked text;
alter table {ledger}.restated_board_patients add column priority_before text;

alter table {ledger}.board_scores add column changes text;
alter table {ledger}.restated_board_scores add column changes text;

create index on {ledger}.recent_occupancy (run_id);
create index on {ledger}.bookings (run_id);
create index on {ledger}.discharge_chances (run_id, admission_id);
