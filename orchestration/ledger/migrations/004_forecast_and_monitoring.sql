create table {ledger}.forecast_releases (
    run_id integer not null,
    release_id text not null,
    training_start date not null,
    training_end date not null,
    document text not null
);

create table {ledger}.forecast_rows (
    run_id integer not null,
    is_whole_hospital boolean not null,
    ward text,
    horizon_hours integer not null,
    status text not null,
    reason text,
    release_id text,
    beds integer,
    occupied_now integer,
    expected_discharges double precision,
    expected_deaths double precision,
    expected_arrivals double precision,
    expected_net_transfers double precision,
    expected_occupied double precision,
    occupied_low integer,
    occupied_high integer,
    chance_over_capacity double precision
);

create table {ledger}.backtest_rows (
    run_id integer not null,
    release_id text not null,
    is_whole_hospital boolean not null,
    ward text,
    horizon_hours integer not null,
    first_day date not null,
    last_day date not null,
    days_tested integer not null,
    mean_absolute_error double precision not null,
    error_same_as_today double precision not null,
    error_same_as_last_week double precision not null,
    mean_error double precision not null,
    interval_coverage double precision not null
);

-- The months that a run worked out afresh. The views show each month's last published version.
create table {ledger}.monitored_periods (
    run_id integer not null,
    period_start date not null
);

create table {ledger}.performance_rows (
    run_id integer not null,
    model text not null,
    release_id text not null,
    period_start date not null,
    subgroup_kind text not null,
    subgroup text not null,
    live_scores integer not null,
    share_scored double precision,
    share_scored_low double precision,
    share_scored_high double precision,
    scores_waiting integer not null,
    scores_judged integer not null,
    admissions_judged integer not null,
    observed_deaths integer not null,
    expected_deaths double precision,
    observed_over_expected double precision,
    observed_over_expected_low double precision,
    observed_over_expected_high double precision,
    calibration_intercept double precision,
    calibration_intercept_low double precision,
    calibration_intercept_high double precision,
    calibration_slope double precision,
    calibration_slope_low double precision,
    calibration_slope_high double precision,
    auroc double precision,
    auroc_low double precision,
    auroc_high double precision
);

create table {ledger}.input_rows (
    run_id integer not null,
    model text not null,
    release_id text not null,
    period_start date not null,
    term text not null,
    admissions_recorded integer not null,
    share_recorded double precision not null,
    mean_value double precision,
    standard_deviation double precision
);

create table {ledger}.calibration_rows (
    run_id integer not null,
    model text not null,
    release_id text,
    state text not null,
    message text not null,
    first_day date,
    last_day date,
    observed_deaths integer,
    expected_deaths double precision,
    observed_over_expected double precision,
    observed_over_expected_low double precision,
    observed_over_expected_high double precision,
    calibration_slope double precision,
    calibration_slope_low double precision,
    calibration_slope_high double precision
);
