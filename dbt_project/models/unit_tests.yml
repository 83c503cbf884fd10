# Every row here is invented.
unit_tests:
  - name: a_correction_replaces_a_result_and_rivals_are_averaged
    model: stg_observation_versions
    given:
      - input: ref('stg_observation_readings')
        format: csv
        rows: |
          key_hash,observation_id,value,available_at,is_reported,is_cancelled,is_coded,_file_id,_line
          1,a,6.8,2025-01-01 07:00:00,true,false,false,1,1
          1,a,4,2025-01-01 10:00:00,true,false,false,1,2
          1,a,5,2025-01-01 10:00:00,true,false,false,1,3
          1,a,5,2025-01-01 10:00:00,true,false,false,1,4
          2,b,9,2025-01-01 10:00:00,true,false,false,1,5
    expect:
      format: csv
      rows: |
        _line,merged_value,superseded_at,version_fate
        1,6.8,2025-01-01 10:00:00,
        2,4.5,,
        3,4.5,,duplicate
        4,4.5,,duplicate

  - name: a_stay_in_progress_comes_before_one_that_is_about_to_begin
    model: stg_stay_catchments
    given:
      - input: ref('stg_patients')
        rows: []
      - input: ref('stg_people')
        rows: []
      - input: ref('stg_stays')
        format: csv
        rows: |
          stay_number,patient_id,admitted_at,ended_at
          1,p,2025-01-10 00:00:00,2025-01-12 00:00:00
          2,p,2025-01-15 00:00:00,2025-01-16 00:00:00
    expect:
      format: csv
      rows: |
        starts_at,ends_at,stay_number
        2025-01-06 00:00:00,2025-01-10 00:00:00,1
        2025-01-10 00:00:00,2025-01-11 00:00:00,1
        2025-01-11 00:00:00,2025-01-12 00:00:00,1
        2025-01-12 00:00:00,2025-01-15 00:00:00,2
        2025-01-15 00:00:00,2025-01-16 00:00:00,2

  - name: an_entry_that_begins_a_run_lasts_until_the_value_changes
    model: int_lasting_observations
    given:
      - input: ref('int_series')
        rows: [{stay_number: 1}]
      - input: ref('int_admissions')
        rows: []
      - input: ref('int_observations')
        format: csv
        rows: |
          stay_number,concept,value,observed_at,available_at,superseded_at
          1,oxygen_flow,2,2025-01-01 00:00:00,2025-01-01 00:00:00,9999-01-01 00:00:00
          1,oxygen_flow,2,2025-01-02 00:00:00,2025-01-02 00:00:00,9999-01-01 00:00:00
          1,oxygen_flow,2,2025-01-03 00:00:00,2025-01-03 00:00:00,9999-01-01 00:00:00
          1,oxygen_flow,4,2025-01-10 00:00:00,2025-01-10 00:00:00,9999-01-01 00:00:00
    expect:
      format: csv
      rows: |
        observed_at,needed_until
        2025-01-01 00:00:00,2025-01-12 01:00:00
        2025-01-02 00:00:00,2025-01-05 01:00:00
        2025-01-03 00:00:00,2025-01-12 01:00:00
        2025-01-10 00:00:00,9999-01-01 00:00:00

  - name: landmarks_run_from_the_anchor_to_discharge
    model: int_series
    overrides:
      vars: {population: covid}
    given:
      - input: ref('int_admissions')
        format: csv
        rows: |
          stay_number,admitted_at,ended_at,as_of
          1,2025-01-01 00:00:00,2025-01-03 06:00:00,2025-01-20 00:00:00
          2,2025-01-01 00:00:00,,2025-01-20 00:00:00
          3,2025-01-01 00:00:00,,2025-01-20 00:00:00
      - input: ref('int_covid_status')
        format: csv
        rows: |
          stay_number,is_nosocomial,first_known_at
          1,0,2025-01-01 02:00:00
          2,1,2025-01-15 00:00:00
    expect:
      format: csv
      rows: |
        stay_number,kind,anchor_at,last_step
        1,landmark,2025-01-01 06:00:00,1
        2,landmark,2025-01-15 00:00:00,5
        2,current,2025-01-20 00:00:00,0
        3,current,2025-01-20 00:00:00,0

  - name: a_first_value_is_settled_when_an_earlier_one_is_withdrawn
    model: int_first_values
    given:
      - input: ref('int_index_observations')
        format: csv
        rows: |
          stay_number,concept,value,observed_at,stands,changed_at
          1,urea,30,2025-01-01 01:00:00,false,2025-01-01 09:00:00
          1,urea,6,2025-01-01 02:00:00,true,2025-01-01 03:00:00
          1,urea,8,2025-01-01 12:00:00,true,2025-01-01 13:00:00
    expect:
      rows: [{urea: 6, urea_settled_at: "2025-01-01 09:00:00"}]

  - name: an_incomplete_round_gives_way_to_the_set_before
    model: int_vital_sign_sets
    given:
      - input: ref('int_admissions')
        rows: []
      - input: ref('int_rounds')
        format: csv
        rows: |
          point_id,observed_at,seconds_old,respiratory_rate,spo2,systolic_bp,heart_rate,temperature,consciousness
          1,2025-01-01 07:50:00,15000,,90,,,,
          1,2025-01-01 08:00:00,14400,16,,120,70,,0
          1,2025-01-01 08:10:00,13800,,99,,,,
          1,2025-01-01 08:30:00,12600,,,,,37,
          1,2025-01-01 11:00:00,3600,30,85,90,130,,0
    expect:
      rows: [{respiratory_rate: 16, spo2: 90, temperature: 37, seconds_to_last_item: 1800}]

  - name: an_event_counts_only_once_its_whole_horizon_has_passed
    model: landmark_outcomes
    overrides:
      macros: {is_incremental: false}
    given:
      - input: ref('scope_patients')
        rows: []
      - input: ref('int_admissions')
        format: csv
        rows: |
          stay_number,spell_outcome,spell_ended_at,as_of
          1,died,2025-01-04 00:00:00,2025-01-04 12:00:00
      - input: ref('int_points')
        format: csv
        rows: |
          stay_number,kind,prediction_time
          1,landmark,2025-01-01 00:00:00
          1,landmark,2025-01-02 00:00:00
          1,landmark,2025-01-03 00:00:00
    expect:
      format: csv
      rows: |
        hours_to_end,event_48h,hours_48h
        72,censored,48
        48,death,48
        24,,
