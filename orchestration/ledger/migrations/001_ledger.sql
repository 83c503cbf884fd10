create table {ledger}.run_starts (
    run_id integer primary key,
    started_at timestamp not null,
    dagster_run_id text,
    fingerprint text,
    rebuilds_everyone boolean not null
);

-- A run's rows in every other table are shown once it has a row here with the status 'published'.
create table {ledger}.run_ends (
    run_id integer primary key,
    status text not null,
    as_of timestamp,
    finished_at timestamp not null,
    message text,
    faults text,
    files_loaded integer,
    rows_read bigint,
    rows_stored bigint,
    census integer,
    admissions_scored integer,
    revisions_added bigint
);

create table {ledger}.quality_results (
    run_id integer not null,
    check_name text not null,
    tool text not null,
    subject text not null,
    severity text not null,
    passed boolean not null,
    observed double precision,
    message text not null
);

create table {ledger}.row_accounts (
    run_id integer not null,
    table_name text not null,
    disposition text not null,
    reason text,
    row_count bigint not null
);

create table {ledger}.input_accounts as select * from {ledger}.row_accounts;

create table {ledger}.releases (
    release_id text primary key,
    model text not null,
    origin text not null,
    population text not null,
    source text not null,
    document text not null,
    added_at timestamp not null,
    added_by text not null
);

create table {ledger}.promotions (
    promotion_id integer primary key,
    model text not null,
    release_id text,
    action text not null,
    covers_after timestamp,
    made_at timestamp not null,
    made_by text not null,
    reason text
);

create table {ledger}.score_revisions (
    run_id integer not null,
    revision_id bigint not null,
    replaces_id bigint,
    score_id bigint not null,
    admission_id text not null,
    patient_id text not null,
    model text not null,
    kind text not null,
    prediction_time timestamp not null,
    revision integer not null,
    release_id text,
    status text not null,
    reason text,
    risk double precision,
    linear_predictor double precision,
    points integer,
    band text,
    assumptions text,
    is_live boolean not null,
    digest bigint not null
);

create table {ledger}.score_terms (
    run_id integer not null,
    revision_id bigint not null,
    term text not null,
    value double precision,
    contribution double precision
);

create table {ledger}.admission_outcomes (
    run_id integer not null,
    admission_id text not null,
    ended_at timestamp,
    outcome text
);

create table {ledger}.admission_details (
    run_id integer not null,
    admission_id text not null,
    patient_id text,
    display_id text,
    hospital text,
    admitted_at timestamp,
    age double precision,
    sex text
);

create table {ledger}.run_settings (
    run_id integer primary key,
    timezone text not null,
    population text not null,
    is_synthetic boolean not null,
    has_shifted_dates boolean not null,
    raised_risk double precision not null,
    high_risk double precision not null,
    stale_vitals_hours double precision not null,
    caution_news2 integer not null
);

create table {ledger}.ward_rows (
    run_id integer not null,
    ward text,
    hospital text,
    beds integer,
    occupied integer not null,
    high_priority integer not null,
    risk_high integer not null,
    risk_raised integer not null,
    risk_low integer not null,
    rank_only integer not null,
    unscored integer not null,
    end_of_life integer not null,
    risk_rising integer not null,
    news2_5_or_more integer not null,
    without_news2 integer not null,
    with_oxygen integer not null,
    in_intensive_care integer not null,
    with_stale_vitals integer not null,
    review_ranked integer not null,
    review_without_cautions integer not null,
    review_unranked integer not null
);

create table {ledger}.board_rows (
    run_id integer not null,
    sort_order integer not null,
    priority text not null,
    admission_id text not null,
    patient_id text,
    display_id text,
    hospital text,
    ward text,
    bed text,
    level_of_care text,
    admitted_at timestamp,
    expected_discharge_at timestamp,
    end_of_life_care integer not null,
    vitals_at timestamp,
    vitals_age_hours double precision,
    has_stale_vitals boolean not null,
    on_oxygen integer,
    day_of_stay integer,
    review_status text not null,
    review_reason text,
    review_rank integer,
    review_cautions text,
    dynamic_48h_band text not null,
    dynamic_48h_linear_predictor double precision,
    dynamic_48h_rank integer,
    dynamic_48h_trend text,
    dynamic_48h_risk_change double precision,
    dynamic_48h_status text not null,
    dynamic_48h_reason text,
    dynamic_48h_time timestamp,
    dynamic_48h_risk double precision,
    dynamic_48h_release_id text,
    dynamic_48h_drivers text,
    dynamic_48h_assumptions text,
    carm_n_status text not null,
    carm_n_reason text,
    carm_n_time timestamp,
    carm_n_risk double precision,
    carm_n_release_id text,
    carm_n_drivers text,
    carm_n_assumptions text,
    carm_nb_status text not null,
    carm_nb_reason text,
    carm_nb_time timestamp,
    carm_nb_risk double precision,
    carm_nb_release_id text,
    carm_nb_drivers text,
    carm_nb_assumptions text,
    day_4_status text not null,
    day_4_reason text,
    day_4_time timestamp,
    day_4_risk double precision,
    day_4_release_id text,
    day_4_drivers text,
    day_4_assumptions text,
    news2_status text not null,
    news2_reason text,
    news2_time timestamp,
    news2_points integer,
    news2_band text,
    news2_drivers text,
    news2_assumptions text,
    news2_later_alert text,
    isaric_4c_status text not null,
    isaric_4c_reason text,
    isaric_4c_time timestamp,
    isaric_4c_points integer,
    isaric_4c_band text,
    isaric_4c_drivers text,
    isaric_4c_assumptions text
);
