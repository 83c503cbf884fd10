-- board_rows had columns for each model. It becomes board_patients, with what the board's own rules
-- give, and board_scores, with one row per model. retired_tables.sql then drops it.
create table {ledger}.board_patients as
select
    run_id,
    sort_order, priority, admission_id, patient_id, display_id, hospital, ward, bed, level_of_care,
    admitted_at, expected_discharge_at, end_of_life_care, vitals_at, vitals_age_hours,
    has_stale_vitals, on_oxygen, day_of_stay, review_status, review_reason, review_rank,
    review_cautions, dynamic_48h_band, dynamic_48h_linear_predictor, dynamic_48h_rank,
    dynamic_48h_trend, dynamic_48h_risk_change, news2_later_alert, doubts, is_getting_sicker,
    news2_at_least, news2_missing, news2_shown, news2_shown_text, news2_shown_at,
    news2_round_drivers, news2_priority, news2_before, news2_trend, news2_change_text,
    review_not_checked, set_aside_reason
from {ledger}.board_rows
order by run_id;

create table {ledger}.restated_board_patients as
select
    restated_run_id,
    sort_order, priority, admission_id, patient_id, display_id, hospital, ward, bed, level_of_care,
    admitted_at, expected_discharge_at, end_of_life_care, vitals_at, vitals_age_hours,
    has_stale_vitals, on_oxygen, day_of_stay, review_status, review_reason, review_rank,
    review_cautions, dynamic_48h_band, dynamic_48h_linear_predictor, dynamic_48h_rank,
    dynamic_48h_trend, dynamic_48h_risk_change, news2_later_alert, doubts, is_getting_sicker,
    news2_at_least, news2_missing, news2_shown, news2_shown_text, news2_shown_at,
    news2_round_drivers, news2_priority, news2_before, news2_trend, news2_change_text,
    review_not_checked, set_aside_reason
from {ledger}.restated_board_rows;

create table {ledger}.board_scores (
    run_id integer not null,
    admission_id text not null,
    model text not null,
    status text not null,
    reason text,
    prediction_time timestamp,
    risk double precision,
    release_id text,
    points integer,
    band text,
    drivers text,
    assumptions text
);
create table {ledger}.restated_board_scores as select * from {ledger}.board_scores limit 0;
alter table {ledger}.restated_board_scores rename column run_id to restated_run_id;

insert into {ledger}.board_scores
select run_id, admission_id, 'dynamic_48h', dynamic_48h_status, dynamic_48h_reason, dynamic_48h_time,
    dynamic_48h_risk, dynamic_48h_release_id, cast(null as integer), cast(null as text), dynamic_48h_drivers, dynamic_48h_assumptions
from {ledger}.board_rows union all
select run_id, admission_id, 'carm_n', carm_n_status, carm_n_reason, carm_n_time,
    carm_n_risk, carm_n_release_id, null, null, carm_n_drivers, carm_n_assumptions
from {ledger}.board_rows union all
select run_id, admission_id, 'carm_nb', carm_nb_status, carm_nb_reason, carm_nb_time,
    carm_nb_risk, carm_nb_release_id, null, null, carm_nb_drivers, carm_nb_assumptions
from {ledger}.board_rows union all
select run_id, admission_id, 'day_4', day_4_status, day_4_reason, day_4_time,
    day_4_risk, day_4_release_id, null, null, day_4_drivers, day_4_assumptions
from {ledger}.board_rows union all
select run_id, admission_id, 'news2', news2_status, news2_reason, news2_time,
    null, null, news2_points, news2_band, news2_drivers, news2_assumptions
from {ledger}.board_rows union all
select run_id, admission_id, 'isaric_4c', isaric_4c_status, isaric_4c_reason, isaric_4c_time,
    null, null, isaric_4c_points, isaric_4c_band, isaric_4c_drivers, isaric_4c_assumptions
from {ledger}.board_rows
order by 1, 2;

insert into {ledger}.restated_board_scores
select restated_run_id, admission_id, 'dynamic_48h', dynamic_48h_status, dynamic_48h_reason, dynamic_48h_time,
    dynamic_48h_risk, dynamic_48h_release_id, cast(null as integer), cast(null as text), dynamic_48h_drivers, dynamic_48h_assumptions
from {ledger}.restated_board_rows union all
select restated_run_id, admission_id, 'carm_n', carm_n_status, carm_n_reason, carm_n_time,
    carm_n_risk, carm_n_release_id, null, null, carm_n_drivers, carm_n_assumptions
from {ledger}.restated_board_rows union all
select restated_run_id, admission_id, 'carm_nb', carm_nb_status, carm_nb_reason, carm_nb_time,
    carm_nb_risk, carm_nb_release_id, null, null, carm_nb_drivers, carm_nb_assumptions
from {ledger}.restated_board_rows union all
select restated_run_id, admission_id, 'day_4', day_4_status, day_4_reason, day_4_time,
    day_4_risk, day_4_release_id, null, null, day_4_drivers, day_4_assumptions
from {ledger}.restated_board_rows union all
select restated_run_id, admission_id, 'news2', news2_status, news2_reason, news2_time,
    null, null, news2_points, news2_band, news2_drivers, news2_assumptions
from {ledger}.restated_board_rows union all
select restated_run_id, admission_id, 'isaric_4c', isaric_4c_status, isaric_4c_reason, isaric_4c_time,
    null, null, isaric_4c_points, isaric_4c_band, isaric_4c_drivers, isaric_4c_assumptions
from {ledger}.restated_board_rows
order by 1, 2;

-- Working tables, which each run empties and fills. Earlier versions made two of them at each run.
drop table if exists {staging}.board_scores;
drop table if exists {staging}.scoring_batches;
create table {staging}.scoring_batches (admission_id text, number integer);

create table {staging}.inpatient_scores (
    admission_id text,
    model text,
    kind text,
    prediction_time timestamp,
    status text,
    reason text,
    release_id text,
    risk double precision,
    linear_predictor double precision,
    points double precision,
    band text,
    drivers text,
    assumptions text
);

create table {staging}.inpatient_exposures (
    admission_id text,
    feed text,
    loses_values boolean,
    reason text,
    -- In microseconds from 1970, because a fault with no end lasts beyond the year 9999.
    since bigint,
    until bigint
);

create index on {ledger}.board_patients (run_id);
create index on {ledger}.board_patients (admission_id);
create index on {ledger}.board_scores (run_id, admission_id);
create index on {ledger}.restated_board_scores (admission_id);
create index on {staging}.scoring_batches (number);
