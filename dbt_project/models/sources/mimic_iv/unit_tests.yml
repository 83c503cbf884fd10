# Every row here is invented.
unit_tests:
  - name: mimic_iv_presentation_and_latest_anchor
    model: mimic_iv__admissions
    given:
      - input: source('mimic_iv', 'admissions')
        format: csv
        rows: |
          subject_id,hadm_id,admittime,edregtime,dischtime,hospital_expire_flag,admission_type,_load_id
          1,10,2158-03-01 14:00:00,2158-03-01 09:00:00,2158-03-05 10:00:00,1,EW EMER.,1
          2,20,2140-01-01 08:00:00,2140-01-01 09:00:00,,0,ELECTIVE,1
      - input: source('mimic_iv', 'patients')
        format: csv
        rows: |
          subject_id,anchor_age,anchor_year,_load_id,_file_id
          1,50,2150,1,1
          1,60,2150,2,5
      - input: source('mimic_iv', 'services')
        format: csv
        rows: |
          hadm_id,transfertime,curr_service,_load_id,_file_id
          10,2158-03-02 14:00:00,SURG,1,2
          10,2158-03-01 14:00:00,CMED,1,2
      - input: ref('mimic_iv_terms')
    expect:
      format: csv
      rows: |
        admission_id,admitted_at,outcome,age,admission_type,specialty,_load_id
        10,2158-03-01 09:00:00,died,68,emergency,CMED,2
        20,2140-01-01 08:00:00,,,elective,,1

  - name: mimic_iv_results_take_specimen_and_bounds
    model: mimic_iv_laboratory
    given:
      - input: source('mimic_iv', 'labevents')
        format: csv
        rows: |
          labevent_id,subject_id,specimen_id,itemid,value,valuenum,comments,_load_id
          1,1,1,52033,VEN.,,,2
          2,1,1,50820,___,7.21,,1
          3,1,2,50821,40,40,,1
          4,1,3,51003,,,<0.01.  Above 0.1 is raised.,1
          5,1,3,50915,,,Greater than 20000.,1
          6,1,4,51491,6.0,6,,1
      - input: ref('mimic_iv_items')
      - input: ref('mimic_iv_terms')
    expect:
      format: csv
      rows: |
        observation_id,code,value,specimen,_load_id,_unused
        1,specimen_type,VEN.,venous,2,specimen_label
        2,ph,7.21,venous,2,
        3,pao2,40,,1,specimen_not_stated
        4,troponin,<0.01,,1,
        5,d_dimer,>20000,,1,
        6,51491,,,1,item_not_needed

  - name: mimic_iv_device_none_is_air
    model: mimic_iv_charted
    given:
      - input: source('mimic_iv', 'chartevents')
        format: csv
        rows: |
          itemid,value,valuenum,storetime
          226732,None,,2150-01-01 08:05:00
          226531,,150,
          223901,,6,
          1,,7,
      - input: ref('mimic_iv_items')
        rows:
          - {itemid: "226732", meaning: oxygen_device}
          - {itemid: "226531", meaning: weight, unit: lb}
          - {itemid: "223901", meaning: gcs_motor}
      - input: ref('mimic_iv_terms')
    expect:
      format: csv
      rows: |
        code,value,unit,available_at,_unused
        oxygen_device,air,,2150-01-01 08:05:00,
        weight,150,lb,,
        gcs_motor,6,,,
        1,,,,item_not_needed

  - name: mimic_iv_given_dose_adds_its_tablets
    model: mimic_iv_doses
    given:
      - input: source('mimic_iv', 'emar')
        format: csv
        rows: |
          hadm_id,emar_id,event_txt,_load_id,_file_id,_line
          10,a,Administered,1,1,1
          10,b,Not Given,1,1,2
          10,c,Delayed Started,1,1,3
          10,d,Not Started,1,1,4
      - input: source('mimic_iv', 'emar_detail')
        format: csv
        rows: |
          emar_id,parent_field_ordinal,dose_given,dose_given_unit,route,_load_id,_file_id
          a,,,,PO,1,2
          a,1.1,4,mg,,1,2
          a,1.2,4,mg,,1,2
          a,1.2,2,mg,,2,3
    expect:
      format: csv
      rows: |
        _line,dose,unit,route,_load_id,_unused
        1,6,mg,PO,2,
        2,,,,1,dose_not_given
        3,,,iv,1,
        4,,,,1,dose_not_given

  - name: mimic_iv_long_infusion_has_daily_doses
    model: mimic_iv_infusions
    given:
      - input: source('mimic_iv', 'inputevents')
        format: csv
        rows: |
          orderid,itemid,starttime,endtime,amount
          1,221906,2150-01-01 08:00:00,2150-01-02 14:00:00,9.5
          2,221662,2150-01-05 08:00:00,2150-01-06 08:00:00,0
      - input: ref('mimic_iv_items')
    expect:
      format: csv
      rows: |
        drug,given_at,_unused
        norepinephrine,2150-01-01 08:00:00,
        norepinephrine,2150-01-01 20:00:00,
        norepinephrine,2150-01-02 08:00:00,
        norepinephrine,2150-01-02 14:00:00,
        dopamine,2150-01-05 08:00:00,dose_not_given

  - name: mimic_iv_comfort_care_counts_once_stored
    model: mimic_iv__interventions
    given:
      - input: source('mimic_iv', 'procedureevents')
        format: csv
        rows: |
          orderid,itemid,starttime,_file_id
          1,225792,2150-01-01 07:00:00,1
          1,225792,2150-01-01 08:00:00,2
          2,225794,2150-01-01 09:00:00,1
      - input: source('mimic_iv', 'chartevents')
        format: csv
        rows: |
          itemid,value,charttime,storetime
          223758,Full code,2150-01-02 08:00:00,
          223758,Comfort measures only,2150-01-03 08:00:00,2150-01-03 11:00:00
      - input: ref('mimic_iv_items')
    expect:
      format: csv
      rows: |
        kind,started_at,_unused
        invasive_ventilation,2150-01-01 07:00:00,earlier_version
        invasive_ventilation,2150-01-01 08:00:00,
        ,2150-01-01 09:00:00,item_not_needed
        end_of_life_care,2150-01-02 08:00:00,not_comfort_care
        end_of_life_care,2150-01-03 11:00:00,
