models:
  - name: landmark_features
    description: >-
      One row per admission, kind and prediction time, with the dynamic models' candidate predictors
      as they were known then. A trend is the median of the last 24 hours less that of the 24
      before. The NEWS2 set is the newest within 12 hours. pH is raised by 0.03 unless arterial.
    config: &contract {contract: {enforced: true}, on_schema_change: append_new_columns}
    data_tests:
      - grain: {arguments: {key: [admission_id, kind, prediction_time], kept: true}}
    columns:
      - &admission_id {name: admission_id, data_type: varchar, constraints: [type: not_null], description: The admission.}
      - &patient_id {name: patient_id, data_type: varchar, description: The patient.}
      - name: kind
        data_type: varchar
        constraints: [type: not_null]
        description: "landmark, or current for the last run's as-of time."
        data_tests:
          - accepted_values: {arguments: {values: [landmark, current]}, config: {where: rebuilt}}
      - name: prediction_time
        # Iceberg stores microseconds alone, and Trino's default is milliseconds.
        data_type: &time "timestamp{{ '(6)' if target.type == 'trino' }}"
        constraints: [type: not_null]
        description: The time that the row describes (UTC).
      - {name: landmark_number, data_type: bigint, description: Days since the stay's anchor; null if current.}
      - {name: ineligible_reason, data_type: varchar, description: Why dynamic_48h does not apply to a current row.}
      - {name: has_covid, data_type: integer, description: 1 if this was then known to be the patient's first stay with COVID-19.}
      - &age {name: age, data_type: double precision, description: Years at admission; 90 where the source masks it.}
      - {name: male, data_type: integer, description: "1 if male, 0 if female, null if unknown."}
      - &ethnicity {name: ethnicity, data_type: varchar, description: "white, asian, black or other; null if unrecorded."}
      - {name: bmi, data_type: double precision, description: "Latest BMI within a year, charted or computed (kg/m²)."}
      - {name: frailty, data_type: double precision, description: "Latest Clinical Frailty Scale of the stay, 1 to 9."}
      - {name: hypertension, data_type: integer, description: 1 if hypertension had been coded.}
      - {name: diabetes, data_type: integer, description: 1 if diabetes had been coded.}
      - {name: liver_disease, data_type: integer, description: 1 if liver disease had been coded.}
      - {name: asthma, data_type: integer, description: 1 if asthma had been coded.}
      - {name: other_respiratory_disease, data_type: integer, description: 1 if other respiratory disease had been coded.}
      - {name: heart_disease, data_type: integer, description: 1 if heart disease had been coded.}
      - {name: stroke, data_type: integer, description: 1 if stroke had been coded.}
      - {name: renal_disease, data_type: integer, description: 1 if renal disease had been coded.}
      - {name: non_haematological_malignancy, data_type: integer, description: 1 if non-haematological malignancy had been coded.}
      - {name: haematological_malignancy, data_type: integer, description: 1 if haematological malignancy had been coded.}
      - {name: immunocompromise, data_type: integer, description: 1 if immunocompromise had been coded.}
      - {name: dementia, data_type: integer, description: 1 if dementia had been coded.}
      - {name: heart_rate_mean, data_type: double precision, description: Average heart rate in 24 h (/min).}
      - {name: heart_rate_min, data_type: double precision, description: Lowest heart rate in 24 h (/min).}
      - {name: heart_rate_max, data_type: double precision, description: Highest heart rate in 24 h (/min).}
      - {name: heart_rate_trend, data_type: double precision, description: Change in daily median heart rate (/min).}
      - {name: mean_arterial_pressure_mean, data_type: double precision, description: Average mean arterial pressure in 24 h (mmHg).}
      - {name: mean_arterial_pressure_min, data_type: double precision, description: Lowest mean arterial pressure in 24 h (mmHg).}
      - {name: mean_arterial_pressure_max, data_type: double precision, description: Highest mean arterial pressure in 24 h (mmHg).}
      - {name: mean_arterial_pressure_trend, data_type: double precision, description: Change in daily median mean arterial pressure (mmHg).}
      - {name: temperature_mean, data_type: double precision, description: Average temperature in 24 h (°C).}
      - {name: temperature_min, data_type: double precision, description: Lowest temperature in 24 h (°C).}
      - {name: temperature_max, data_type: double precision, description: Highest temperature in 24 h (°C).}
      - {name: temperature_trend, data_type: double precision, description: Change in daily median temperature (°C).}
      - {name: respiratory_rate_mean, data_type: double precision, description: Average respiratory rate in 24 h (/min).}
      - {name: respiratory_rate_min, data_type: double precision, description: Lowest respiratory rate in 24 h (/min).}
      - {name: respiratory_rate_max, data_type: double precision, description: Highest respiratory rate in 24 h (/min).}
      - {name: respiratory_rate_trend, data_type: double precision, description: Change in daily median respiratory rate (/min).}
      - {name: sf_ratio_mean, data_type: double precision, description: Average SpO2/FiO2 in 24 h (% over fraction).}
      - {name: sf_ratio_min, data_type: double precision, description: Lowest SpO2/FiO2 in 24 h (% over fraction).}
      - {name: sf_ratio_max, data_type: double precision, description: Highest SpO2/FiO2 in 24 h (% over fraction).}
      - {name: sf_ratio_trend, data_type: double precision, description: Change in daily median SpO2/FiO2 (% over fraction).}
      - {name: pf_ratio_mean, data_type: double precision, description: Average PaO2/FiO2 in 24 h (mmHg).}
      - {name: pf_ratio_min, data_type: double precision, description: Lowest PaO2/FiO2 in 24 h (mmHg).}
      - {name: pf_ratio_max, data_type: double precision, description: Highest PaO2/FiO2 in 24 h (mmHg).}
      - {name: pf_ratio_trend, data_type: double precision, description: Change in daily median PaO2/FiO2 (mmHg).}
      - {name: systolic_bp_mean, data_type: double precision, description: Average systolic pressure in 24 h (mmHg).}
      - {name: systolic_bp_min, data_type: double precision, description: Lowest systolic pressure in 24 h (mmHg).}
      - {name: systolic_bp_max, data_type: double precision, description: Highest systolic pressure in 24 h (mmHg).}
      - {name: systolic_bp_trend, data_type: double precision, description: Change in daily median systolic pressure (mmHg).}
      - {name: spo2_mean, data_type: double precision, description: Average SpO2 in 24 h (%).}
      - {name: spo2_min, data_type: double precision, description: Lowest SpO2 in 24 h (%).}
      - {name: spo2_max, data_type: double precision, description: Highest SpO2 in 24 h (%).}
      - {name: spo2_trend, data_type: double precision, description: Change in daily median SpO2 (%).}
      - {name: gcs_mean, data_type: double precision, description: Average Glasgow Coma Scale in 24 h.}
      - {name: gcs_min, data_type: double precision, description: Lowest Glasgow Coma Scale in 24 h.}
      - {name: gcs_max, data_type: double precision, description: Highest Glasgow Coma Scale in 24 h.}
      - {name: gcs_trend, data_type: double precision, description: Change in daily median Glasgow Coma Scale.}
      - {name: gcs_latest, data_type: double precision, description: Latest Glasgow Coma Scale of the stay.}
      # Each blood test in seeds/concepts.csv gets a column here, such as crp_latest.
      - {name: neutrophil_lymphocyte_ratio, data_type: double precision, description: Latest ratio from one sample in 48 h.}
      - {name: il6_il10_ratio, data_type: double precision, description: Latest IL-6/IL-10 from one sample in 48 h.}
      - {name: hyponatraemia, data_type: double precision, description: Greatest shortfall of sodium below 135 in 24 h (mmol/L).}
      - {name: hypernatraemia, data_type: double precision, description: Greatest excess of sodium above 145 in 24 h (mmol/L).}
      - {name: acidosis, data_type: double precision, description: Greatest shortfall of corrected pH below 7.35 in 24 h.}
      - {name: alkalosis, data_type: double precision, description: Greatest excess of corrected pH above 7.45 in 24 h.}
      - {name: crp_trend, data_type: double precision, description: Change in daily median CRP (mg/L).}
      - {name: wcc_trend, data_type: double precision, description: Change in daily median white cell count (10⁹/L).}
      - {name: platelets_trend, data_type: double precision, description: Change in daily median platelets (10⁹/L).}
      - {name: haemoglobin_trend, data_type: double precision, description: Change in daily median haemoglobin (g/L).}
      - {name: creatinine_trend, data_type: double precision, description: Change in daily median creatinine (µmol/L).}
      - {name: sodium_trend, data_type: double precision, description: Change in daily median sodium (mmol/L).}
      - {name: potassium_trend, data_type: double precision, description: Change in daily median potassium (mmol/L).}
      - {name: icu, data_type: integer, description: 1 if in intensive care in the last 24 h.}
      - {name: invasive_ventilation, data_type: integer, description: 1 if invasively ventilated in the last 24 h.}
      - {name: renal_replacement, data_type: integer, description: 1 if on renal replacement in the last 24 h.}
      - {name: cardiovascular_support, data_type: integer, description: 1 if given an intravenous vasopressor or inotrope in the last 24 h.}
      - {name: steroid, data_type: integer, description: 1 if given a treatment dose of steroid so far in the stay.}
      - {name: oxygen_assumed, data_type: integer, description: 1 if an SpO2/FiO2 in the last 24 h assumed air.}
      - {name: fio2_unknown, data_type: integer, description: 1 if the newest SpO2 was taken on oxygen of unknown FiO2.}
      - {name: on_oxygen, data_type: integer, description: 1 if on oxygen at the prediction time.}
      - {name: vitals_at, data_type: *time, description: Time of the newest vital sign in 48 h (UTC).}
      - &news2 {name: news2, data_type: integer, description: NEWS2 total of the set; null without a complete set.}
      - &news2_at {name: news2_at, data_type: *time, description: Time of the set's respiratory rate (UTC).}
      - &news2_oxygen_assumed {name: news2_oxygen_assumed, data_type: integer, description: 1 if air was assumed for the set.}
      - &set_respiratory_rate {name: set_respiratory_rate, data_type: double precision, description: The set's respiratory rate (/min).}
      - &set_spo2 {name: set_spo2, data_type: double precision, description: The set's SpO2 (%).}
      - &set_on_oxygen {name: set_on_oxygen, data_type: integer, description: 1 if the set was taken on oxygen.}
      - &set_systolic_bp {name: set_systolic_bp, data_type: double precision, description: The set's systolic pressure (mmHg).}
      - &set_diastolic_bp {name: set_diastolic_bp, data_type: double precision, description: The set's diastolic pressure (mmHg).}
      - &set_heart_rate {name: set_heart_rate, data_type: double precision, description: The set's pulse (/min).}
      - &set_alertness {name: set_alertness, data_type: varchar, description: "The set's alertness, charted or from GCS."}
      - &set_temperature {name: set_temperature, data_type: double precision, description: The set's temperature (°C).}
      - &set_spo2_scale {name: set_spo2_scale, data_type: integer, description: "The set's SpO2 scale, 1 or 2."}
      - &set_oxygen_flow {name: set_oxygen_flow, data_type: double precision, description: L/min; 0 on air; null on oxygen with no flow.}
      - &respiratory_rate_points {name: respiratory_rate_points, data_type: integer, description: NEWS2 points for respiratory rate.}
      - &spo2_points {name: spo2_points, data_type: integer, description: NEWS2 points for SpO2.}
      - &oxygen_points {name: oxygen_points, data_type: integer, description: NEWS2 points for oxygen.}
      - &systolic_bp_points {name: systolic_bp_points, data_type: integer, description: NEWS2 points for systolic pressure.}
      - &heart_rate_points {name: heart_rate_points, data_type: integer, description: NEWS2 points for pulse.}
      - &alertness_points {name: alertness_points, data_type: integer, description: NEWS2 points for alertness.}
      - &temperature_points {name: temperature_points, data_type: integer, description: NEWS2 points for temperature.}
      - name: news2_later_alert
        data_type: varchar
        description: "On current rows, the items that would score 3 and were charted after the set or, without a set, in the last 12 h."
      - {name: dynamic_stay_ineligible_reason, data_type: varchar, description: Why dynamic_stay does not apply to a current row.}
      - {name: hours_in_hospital, data_type: double precision, description: Hours since presentation.}
      - {name: is_new_arrival, data_type: integer, description: "1 in the first six hours, before any landmark."}
      - {name: elective, data_type: integer, description: 1 if the admission is elective; null if unknown.}
      - {name: surgical, data_type: integer, description: 1 if the specialty is surgical; null if unknown.}
      - {name: respiratory_rate_latest, data_type: double precision, description: Latest respiratory rate in 12 h (/min).}
      - {name: spo2_latest, data_type: double precision, description: Latest SpO2 in 12 h (%).}
      - {name: systolic_bp_latest, data_type: double precision, description: Latest systolic pressure in 12 h (mmHg).}
      - {name: heart_rate_latest, data_type: double precision, description: Latest pulse in 12 h (/min).}
      - {name: temperature_latest, data_type: double precision, description: Latest temperature in 12 h (°C).}
      - {name: alertness_latest, data_type: varchar, description: "Latest alertness in 12 h, charted or from GCS."}
      - {name: alertness_worst, data_type: varchar, description: "Worst alertness in 24 h, charted or from GCS."}
      - {name: fio2_latest, data_type: double precision, description: "FiO2 of the latest oxygen entry; null if unknown, or with no vital sign in 12 h."}
      - {name: breathing_support, data_type: integer, description: "1 if that entry is of CPAP, BiPAP or a ventilator."}
      - {name: news2_at_least, data_type: integer, description: "The set's NEWS2 or, if greater, the points of each item's latest value in 12 h."}
      - {name: news2_worst_item, data_type: integer, description: The most points of any one of those items.}
      - {name: urine_output_total, data_type: double precision, description: Urine output charted in 24 h (mL).}
      - {name: shock_index, data_type: double precision, description: Average pulse over average systolic pressure in 24 h.}
      - {name: urea_creatinine_ratio, data_type: double precision, description: "Latest urea over latest creatinine, both in mmol/L."}
      - {name: vital_sign_count, data_type: integer, description: Readings of NEWS2's five vital signs in 24 h; null if none.}
      - {name: observation_count, data_type: integer, description: Those readings and blood results in 24 h; null if none.}
      - {name: heart_rate_count, data_type: integer, description: Readings of pulse in 24 h.}
      - {name: respiratory_rate_count, data_type: integer, description: Readings of respiratory rate in 24 h.}
      - {name: temperature_count, data_type: integer, description: Readings of temperature in 24 h.}
      - {name: gcs_count, data_type: integer, description: Readings of Glasgow Coma Scale in 24 h.}
      - {name: fio2_count, data_type: integer, description: Readings of FiO2 in 24 h.}
      - {name: creatinine_count, data_type: integer, description: Readings of creatinine in 24 h.}
      - {name: lactate_count, data_type: integer, description: Readings of lactate in 24 h.}
      - {name: ph_count, data_type: integer, description: Readings of pH in 24 h.}
      - {name: heart_rate_stay_max, data_type: double precision, description: Highest pulse of the stay so far (/min).}
      - {name: respiratory_rate_stay_max, data_type: double precision, description: Highest respiratory rate of the stay so far (/min).}
      - {name: systolic_bp_stay_min, data_type: double precision, description: Lowest systolic pressure of the stay so far (mmHg).}
      - {name: spo2_stay_min, data_type: double precision, description: Lowest SpO2 of the stay so far (%).}
      - {name: gcs_stay_min, data_type: double precision, description: Lowest Glasgow Coma Scale of the stay so far.}
      - {name: lactate_stay_max, data_type: double precision, description: Highest lactate of the stay so far (mmol/L).}
      - {name: creatinine_stay_max, data_type: double precision, description: Highest creatinine of the stay so far (µmol/L).}

  - name: landmark_outcomes
    description: One row per landmark, with what happened after it.
    config: *contract
    data_tests:
      - grain: {arguments: {key: [admission_id, prediction_time], kept: true}}
    columns:
      - *admission_id
      - *patient_id
      - {name: prediction_time, data_type: *time, constraints: [type: not_null], description: The landmark (UTC).}
      - name: outcome
        data_type: varchar
        description: >-
          How the spell in hospital ended, through any stays that touch this one: alive, died,
          ecmo_transfer or unknown; null in hospital.
      - {name: hours_to_end, data_type: double precision, description: Hours to the end of the spell; null in hospital.}
      - name: event_48h
        data_type: varchar
        description: >-
          death, discharge, ecmo_transfer or censored. Null until 48 hours have passed, whatever has
          happened, and if the stay ended in that time with an unknown outcome.
        data_tests:
          - accepted_values: {arguments: {values: [death, discharge, ecmo_transfer, censored]}, config: {where: rebuilt}}
      - {name: hours_48h, data_type: double precision, description: "Hours to the event, at most 48; null until 48 have passed."}

  - name: admission_features
    description: >-
      One row per admission, with the inputs of the admission scores as known by discharge or the
      as-of time. The NEWS2 set is the first within 24 hours of admission, either side, and first
      blood results are the earliest within 96 hours.
    config: *contract
    data_tests:
      - grain: {arguments: {key: [admission_id], kept: true}}
    columns:
      - *admission_id
      - *patient_id
      - &hospital {name: hospital, data_type: varchar, description: The hospital.}
      - &admitted_at {name: admitted_at, data_type: *time, description: Presentation (UTC).}
      - {name: ended_at, data_type: *time, description: Discharge or death (UTC); null in hospital.}
      - {name: spell_ended_at, data_type: *time, description: When the last of the stays that touch this one ended (UTC).}
      - name: outcome
        data_type: varchar
        description: >-
          How the spell in hospital ended, through any stays that touch this one: alive, died,
          ecmo_transfer or unknown; null in hospital.
        data_tests:
          - accepted_values: {arguments: {values: [alive, died, ecmo_transfer, unknown]}, config: {where: rebuilt}}
      - *age
      - name: male
        data_type: integer
        description: "1 if male, 0 if female, null if unknown."
        data_tests:
          - accepted_values: {arguments: {values: [0, 1], quote: false}, config: {where: rebuilt}}
      - *ethnicity
      - {name: age_masked, data_type: integer, description: '1 if the source hid the exact age, as "> 89" or a band does.'}
      - {name: admission_type, data_type: varchar, description: emergency or elective; null if unknown.}
      - {name: specialty, data_type: varchar, description: "medical, surgical or other; null if unknown."}
      - {name: end_of_life_at, data_type: *time, description: When end-of-life care first began (UTC).}
      - name: is_nosocomial
        data_type: integer
        description: 1 if the first COVID-19 evidence to be reported dates from over 240 h after presentation.
      - {name: covid_confirmed, data_type: integer, description: 1 if a positive SARS-CoV-2 test stands.}
      - {name: covid_confirmed_by_day_4, data_type: integer, description: 1 if one stood at the end of day 4.}
      - {name: has_covid, data_type: integer, description: 1 if a positive test or a COVID-19 diagnosis stands.}
      - name: covid_19
        data_type: integer
        description: "The CARMc19 flag, 1 if a positive test or U07.1 was first known within 96 h of admission and one still stands."
      - {name: covid_vaccinated, data_type: integer, description: 1 if vaccinated against COVID-19 before admission.}
      - *news2
      - *news2_at
      - *news2_oxygen_assumed
      - *set_respiratory_rate
      - *set_spo2
      - *set_on_oxygen
      - *set_systolic_bp
      - *set_diastolic_bp
      - *set_heart_rate
      - *set_alertness
      - *set_temperature
      - *set_spo2_scale
      - *set_oxygen_flow
      - *respiratory_rate_points
      - *spo2_points
      - *oxygen_points
      - *systolic_bp_points
      - *heart_rate_points
      - *alertness_points
      - *temperature_points
      - {name: first_albumin, data_type: double precision, description: First albumin (g/L).}
      - {name: first_creatinine, data_type: double precision, description: First creatinine (µmol/L).}
      - {name: first_haemoglobin, data_type: double precision, description: First haemoglobin (g/L).}
      - {name: first_potassium, data_type: double precision, description: First potassium (mmol/L).}
      - {name: first_sodium, data_type: double precision, description: First sodium (mmol/L).}
      - {name: first_urea, data_type: double precision, description: First urea (mmol/L).}
      - {name: first_wcc, data_type: double precision, description: First white cell count (10⁹/L).}
      - {name: first_crp, data_type: double precision, description: First CRP (mg/L).}
      - name: aki_stage
        data_type: integer
        description: "NHS England stage of the first creatinine, 0 to 3."
        data_tests:
          - accepted_values: {arguments: {values: [0, 1, 2, 3], quote: false}, config: {where: rebuilt}}
      - {name: aki_no_baseline, data_type: integer, description: 1 if the stage is taken as 0 for want of a baseline.}
      - {name: aki_repeat_suggested, data_type: integer, description: 1 at stage 0 if creatinine is over 26 µmol/L above the week's lowest.}
      - {name: fever, data_type: integer, description: "1 if flagged, or if the first temperature on day 0 is above 38 °C."}
      - {name: isaric_4c, data_type: integer, description: 4C total; null without COVID-19 or if an item is missing.}
      - {name: isaric_age, data_type: double precision, description: "Age in years, for 4C."}
      - {name: isaric_age_points, data_type: integer, description: 4C points for age.}
      - {name: isaric_sex, data_type: integer, description: "1 if male, for 4C."}
      - {name: isaric_sex_points, data_type: integer, description: 4C points for sex.}
      - {name: isaric_comorbidities, data_type: double precision, description: "Number of comorbidities, for 4C."}
      - {name: isaric_comorbidities_points, data_type: integer, description: 4C points for comorbidities.}
      - {name: isaric_respiratory_rate, data_type: double precision, description: "First respiratory rate (/min), for 4C."}
      - {name: isaric_respiratory_rate_points, data_type: integer, description: 4C points for respiratory rate.}
      - {name: isaric_spo2, data_type: double precision, description: "First SpO2 (%), on air if there is one, for 4C."}
      - {name: isaric_spo2_points, data_type: integer, description: 4C points for SpO2.}
      - {name: isaric_gcs, data_type: double precision, description: "First GCS, or else 15 if alert and 14 if not, for 4C."}
      - {name: isaric_gcs_points, data_type: integer, description: 4C points for GCS.}
      - {name: isaric_urea, data_type: double precision, description: "First urea (mmol/L), for 4C."}
      - {name: isaric_urea_points, data_type: integer, description: 4C points for urea.}
      - {name: isaric_crp, data_type: double precision, description: "First CRP (mg/L), for 4C."}
      - {name: isaric_crp_points, data_type: integer, description: 4C points for CRP.}
      - {name: isaric_spo2_on_oxygen, data_type: integer, description: 1 if SpO2 was measured only on oxygen.}
      - {name: isaric_comorbidities_approximate, data_type: integer, description: 1 if counted from diagnoses.}
      - {name: news2_time, data_type: *time, description: When the inputs of news2 were settled (UTC).}
      - {name: carm_n_time, data_type: *time, description: When the inputs of carm_n were settled (UTC).}
      - {name: carm_nb_time, data_type: *time, description: When the inputs of carm_nb were settled (UTC).}
      - {name: isaric_4c_time, data_type: *time, description: When the inputs of isaric_4c were settled (UTC).}
      - {name: day_4_time, data_type: *time, description: The local midnight that ends day 4 (UTC).}
      - {name: news2_ineligible_reason, data_type: varchar, description: Why news2 does not apply.}
      - {name: carm_n_ineligible_reason, data_type: varchar, description: Why carm_n does not apply.}
      - {name: carm_nb_ineligible_reason, data_type: varchar, description: Why carm_nb does not apply.}
      - {name: isaric_4c_ineligible_reason, data_type: varchar, description: Why isaric_4c does not apply.}
      - {name: day_4_ineligible_reason, data_type: varchar, description: Why day_4 does not apply.}
      - {name: index_respiratory_rate, data_type: double precision, description: "The set's respiratory rate or, with no complete set, the first within 24 h of admission (/min)."}
      - {name: index_spo2, data_type: double precision, description: "The set's SpO2 or, with no complete set, the first within 24 h of admission (%)."}
      - {name: index_systolic_bp, data_type: double precision, description: "The set's systolic pressure or, with no complete set, the first within 24 h of admission (mmHg)."}
      - {name: index_heart_rate, data_type: double precision, description: "The set's pulse or, with no complete set, the first within 24 h of admission (/min)."}
      - {name: index_temperature, data_type: double precision, description: "The set's temperature or, with no complete set, the first within 24 h of admission (°C)."}
      - {name: index_diastolic_bp, data_type: double precision, description: "The set's diastolic pressure or, with no complete set, the first within 24 h of admission (mmHg)."}
      - {name: index_alertness, data_type: varchar, description: The same for alertness.}
      - {name: index_on_oxygen, data_type: integer, description: "The same for oxygen, from the entry nearest to admission."}
      - {name: index_oxygen_flow, data_type: double precision, description: The same for its flow (L/min).}
      - {name: index_spo2_scale, data_type: integer, description: The same for the SpO2 scale.}
      - {name: index_news2, data_type: integer, description: The NEWS2 points of the index values; null with no vital sign.}
      - {name: index_oxygen_assumed, data_type: integer, description: 1 if air was assumed for the index values.}
      - {name: index_is_partial, data_type: integer, description: 1 if there is no complete set.}
      - {name: bloods_awaited, data_type: integer, description: "1 in the first 96 h of an open stay, until one of carm_nb's blood tests has a result."}
      - {name: day_4_news2, data_type: integer, description: "NEWS2 at the end of day 4, as for landmark_features.news2_at_least."}

  - name: lab_trajectories
    description: >-
      One row per admission, test and day from 0 to 4 with a result known by the end of day 4.
    config: *contract
    data_tests:
      - grain: {arguments: {key: [admission_id, concept, day], kept: true}}
    columns:
      - *admission_id
      - *patient_id
      - {name: concept, data_type: varchar, constraints: [type: not_null], description: "ldh, crp, platelets, creatinine or lymphocytes."}
      - {name: day, data_type: integer, constraints: [type: not_null], description: Local calendar days since the date of admission.}
      - name: value
        data_type: double precision
        description: "The day's mean, in U/L for LDH, mg/L for CRP, µmol/L for creatinine and 10⁹/L for cells."

  - name: inpatients
    description: One row per admission in hospital at the as-of time, including those set aside.
    config: *contract
    data_tests:
      - grain: {arguments: {key: [admission_id]}}
    columns:
      - *admission_id
      - *patient_id
      - {name: display_id, data_type: varchar, description: The number that ward staff know.}
      - *hospital
      - {name: ward, data_type: varchar, description: The present ward; null if none is recorded.}
      - {name: bed, data_type: varchar, description: The present bed.}
      - {name: level_of_care, data_type: varchar, description: ward or icu; null if not known.}
      - *admitted_at
      - {name: expected_discharge_at, data_type: *time, description: "Planned discharge, if within a year (UTC)."}
      - {name: end_of_life_care, data_type: integer, description: 1 if on end-of-life care at the as-of time.}
      - {name: set_aside_reason, data_type: varchar, description: "Why the admission cannot be scored, if so."}
      - {name: stay_doubts, data_type: varchar, description: What is in doubt about the stay itself; null if nothing is.}
      - {name: quiet_since, data_type: *time, description: "The newest entry of any kind, if it is 14 days old or more (UTC)."}
