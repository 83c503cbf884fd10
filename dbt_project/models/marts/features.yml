models:
  - name: landmark_features
    description: >-
      One row per admission, kind and prediction time, with the dynamic model's candidate predictors
      as they were known then. A trend is the median of the last 24 hours less that of the 24
      before. The NEWS2 set is the newest within 12 hours.
    data_tests:
      - grain: {arguments: {key: [admission_id, kind, prediction_time], kept: true}}
    columns:
      - &admission_id {name: admission_id, description: The admission.}
      - &patient_id {name: patient_id, description: The patient.}
      - {name: kind, description: "landmark, or current for the last run's as-of time."}
      - {name: prediction_time, description: The time that the row describes (UTC).}
      - {name: landmark_number, description: "Days since the stay's anchor; null if current."}
      - {name: ineligible_reason, description: Why dynamic_48h does not apply to a current row.}
      - name: has_covid
        description: 1 if this was then known to be the patient's first stay with COVID-19.
      - &age {name: age, description: Years at admission; 90 where the source masks it.}
      - &male {name: male, description: "1 if male, 0 if female, null if unknown."}
      - &ethnicity
        name: ethnicity
        description: white, asian, black or other; null if unrecorded.
      - {name: bmi, description: "Latest BMI within a year, charted or computed (kg/m²)."}
      - {name: frailty, description: "Latest Clinical Frailty Scale of the stay, 1 to 9."}
      - {name: hypertension, description: 1 if hypertension had been coded.}
      - {name: diabetes, description: 1 if diabetes had been coded.}
      - {name: liver_disease, description: 1 if liver disease had been coded.}
      - {name: asthma, description: 1 if asthma had been coded.}
      - name: other_respiratory_disease
        description: 1 if other respiratory disease had been coded.
      - {name: heart_disease, description: 1 if heart disease had been coded.}
      - {name: stroke, description: 1 if stroke had been coded.}
      - {name: renal_disease, description: 1 if renal disease had been coded.}
      - name: non_haematological_malignancy
        description: 1 if non-haematological malignancy had been coded.
      - name: haematological_malignancy
        description: 1 if haematological malignancy had been coded.
      - {name: immunocompromise, description: 1 if immunocompromise had been coded.}
      - {name: dementia, description: 1 if dementia had been coded.}
      - {name: heart_rate_mean, description: Average heart rate in 24 h (/min).}
      - {name: heart_rate_min, description: Lowest heart rate in 24 h (/min).}
      - {name: heart_rate_max, description: Highest heart rate in 24 h (/min).}
      - {name: heart_rate_trend, description: Change in daily median heart rate (/min).}
      - name: mean_arterial_pressure_mean
        description: Average mean arterial pressure in 24 h (mmHg).
      - name: mean_arterial_pressure_min
        description: Lowest mean arterial pressure in 24 h (mmHg).
      - name: mean_arterial_pressure_max
        description: Highest mean arterial pressure in 24 h (mmHg).
      - name: mean_arterial_pressure_trend
        description: Change in daily median mean arterial pressure (mmHg).
      - {name: temperature_mean, description: Average temperature in 24 h (°C).}
      - {name: temperature_min, description: Lowest temperature in 24 h (°C).}
      - {name: temperature_max, description: Highest temperature in 24 h (°C).}
      - {name: temperature_trend, description: Change in daily median temperature (°C).}
      - {name: respiratory_rate_mean, description: Average respiratory rate in 24 h (/min).}
      - {name: respiratory_rate_min, description: Lowest respiratory rate in 24 h (/min).}
      - {name: respiratory_rate_max, description: Highest respiratory rate in 24 h (/min).}
      - {name: respiratory_rate_trend, description: Change in daily median respiratory rate (/min).}
      - {name: sf_ratio_mean, description: "Average SpO2/FiO2 in 24 h (% over fraction)."}
      - {name: sf_ratio_min, description: "Lowest SpO2/FiO2 in 24 h (% over fraction)."}
      - {name: sf_ratio_max, description: "Highest SpO2/FiO2 in 24 h (% over fraction)."}
      - {name: sf_ratio_trend, description: "Change in daily median SpO2/FiO2 (% over fraction)."}
      - {name: pf_ratio_mean, description: Average PaO2/FiO2 in 24 h (mmHg).}
      - {name: pf_ratio_min, description: Lowest PaO2/FiO2 in 24 h (mmHg).}
      - {name: pf_ratio_max, description: Highest PaO2/FiO2 in 24 h (mmHg).}
      - {name: pf_ratio_trend, description: Change in daily median PaO2/FiO2 (mmHg).}
      - {name: gcs_latest, description: Latest Glasgow Coma Scale of the stay.}
      - {name: wcc_latest, description: Latest white cell count in 48 h (10⁹/L).}
      - {name: neutrophils_latest, description: Latest neutrophils in 48 h (10⁹/L).}
      - {name: lymphocytes_latest, description: Latest lymphocytes in 48 h (10⁹/L).}
      - {name: monocytes_latest, description: Latest monocytes in 48 h (10⁹/L).}
      - {name: eosinophils_latest, description: Latest eosinophils in 48 h (10⁹/L).}
      - {name: platelets_latest, description: Latest platelets in 48 h (10⁹/L).}
      - {name: haemoglobin_latest, description: Latest haemoglobin in 48 h (g/L).}
      - {name: rdw_latest, description: "Latest red cell distribution width in 48 h (%)."}
      - {name: sodium_latest, description: Latest sodium in 48 h (mmol/L).}
      - {name: potassium_latest, description: Latest potassium in 48 h (mmol/L).}
      - {name: urea_latest, description: Latest urea in 48 h (mmol/L).}
      - {name: creatinine_latest, description: Latest creatinine in 48 h (µmol/L).}
      - {name: albumin_latest, description: Latest albumin in 48 h (g/L).}
      - {name: bilirubin_latest, description: Latest bilirubin in 48 h (µmol/L).}
      - {name: alt_latest, description: Latest ALT in 48 h (U/L).}
      - {name: alp_latest, description: Latest alkaline phosphatase in 48 h (U/L).}
      - {name: ldh_latest, description: Latest LDH in 48 h (U/L).}
      - {name: crp_latest, description: Latest CRP in 48 h (mg/L).}
      - {name: procalcitonin_latest, description: Latest procalcitonin in 48 h (ng/mL).}
      - {name: ferritin_latest, description: Latest ferritin in 48 h (µg/L).}
      - {name: troponin_latest, description: Latest troponin in 48 h (ng/L).}
      - {name: d_dimer_latest, description: Latest D-dimer in 48 h (ng/mL).}
      - {name: pt_latest, description: Latest prothrombin time in 48 h (s).}
      - {name: aptt_latest, description: Latest APTT in 48 h (s).}
      - {name: lactate_latest, description: Latest lactate in 48 h (mmol/L).}
      - {name: ph_latest, description: "Latest pH in 48 h, plus 0.03 unless arterial."}
      - {name: il6_latest, description: Latest IL-6 in 48 h (pg/mL).}
      - {name: il10_latest, description: Latest IL-10 in 48 h (pg/mL).}
      - {name: il1b_latest, description: Latest IL-1β in 48 h (pg/mL).}
      - {name: tnf_alpha_latest, description: Latest TNF-α in 48 h (pg/mL).}
      - {name: ifn_gamma_latest, description: Latest interferon-γ in 48 h (pg/mL).}
      - {name: neutrophil_lymphocyte_ratio, description: Latest ratio from one sample in 48 h.}
      - {name: il6_il10_ratio, description: Latest IL-6/IL-10 from one sample in 48 h.}
      - {name: hyponatraemia, description: Greatest shortfall of sodium below 135 in 24 h (mmol/L).}
      - {name: hypernatraemia, description: Greatest excess of sodium above 145 in 24 h (mmol/L).}
      - {name: acidosis, description: Greatest shortfall of corrected pH below 7.35 in 24 h.}
      - {name: alkalosis, description: Greatest excess of corrected pH above 7.45 in 24 h.}
      - {name: crp_trend, description: Change in daily median CRP (mg/L).}
      - {name: wcc_trend, description: Change in daily median white cell count (10⁹/L).}
      - {name: platelets_trend, description: Change in daily median platelets (10⁹/L).}
      - {name: haemoglobin_trend, description: Change in daily median haemoglobin (g/L).}
      - {name: creatinine_trend, description: Change in daily median creatinine (µmol/L).}
      - {name: sodium_trend, description: Change in daily median sodium (mmol/L).}
      - {name: potassium_trend, description: Change in daily median potassium (mmol/L).}
      - {name: icu, description: 1 if in intensive care in the last 24 h.}
      - {name: invasive_ventilation, description: 1 if invasively ventilated in the last 24 h.}
      - {name: renal_replacement, description: 1 if on renal replacement in the last 24 h.}
      - name: cardiovascular_support
        description: 1 if given an intravenous vasopressor or inotrope in the last 24 h.
      - {name: steroid, description: 1 if given a treatment dose of steroid so far in the stay.}
      - {name: oxygen_assumed, description: 1 if an SpO2/FiO2 in the last 24 h assumed air.}
      - {name: fio2_unknown, description: 1 if the newest SpO2 was taken on oxygen of unknown FiO2.}
      - {name: on_oxygen, description: 1 if on oxygen at the prediction time.}
      - {name: vitals_at, description: Time of the newest vital sign in 48 h (UTC).}
      - &news2 {name: news2, description: NEWS2 total of the set; null without a complete set.}
      - &news2_at {name: news2_at, description: "Time of the set's respiratory rate (UTC)."}
      - &news2_oxygen_assumed
        name: news2_oxygen_assumed
        description: 1 if air was assumed for the set.
      - &set_respiratory_rate
        name: set_respiratory_rate
        description: The set's respiratory rate (/min).
      - &set_spo2 {name: set_spo2, description: "The set's SpO2 (%)."}
      - &set_on_oxygen {name: set_on_oxygen, description: 1 if the set was taken on oxygen.}
      - &set_systolic_bp {name: set_systolic_bp, description: "The set's systolic pressure (mmHg)."}
      - &set_diastolic_bp
        name: set_diastolic_bp
        description: The set's diastolic pressure (mmHg).
      - &set_heart_rate {name: set_heart_rate, description: "The set's pulse (/min)."}
      - &set_alertness
        name: set_alertness
        description: The set's alertness, charted or from GCS.
      - &set_temperature {name: set_temperature, description: "The set's temperature (°C)."}
      - &set_spo2_scale {name: set_spo2_scale, description: "The set's SpO2 scale, 1 or 2."}
      - &set_oxygen_flow
        name: set_oxygen_flow
        description: L/min; 0 on air; null on oxygen with no flow.
      - &respiratory_rate_points
        name: respiratory_rate_points
        description: NEWS2 points for respiratory rate.
      - &spo2_points {name: spo2_points, description: NEWS2 points for SpO2.}
      - &oxygen_points {name: oxygen_points, description: NEWS2 points for oxygen.}
      - &systolic_bp_points
        name: systolic_bp_points
        description: NEWS2 points for systolic pressure.
      - &heart_rate_points {name: heart_rate_points, description: NEWS2 points for pulse.}
      - &alertness_points {name: alertness_points, description: NEWS2 points for alertness.}
      - &temperature_points {name: temperature_points, description: NEWS2 points for temperature.}
      - name: news2_later_alert
        description: >-
          On current rows, the items that would score 3 and were charted after the set or, without a
          set, in the last 12 h.

  - name: landmark_outcomes
    description: One row per landmark, with what happened after it.
    data_tests:
      - grain: {arguments: {key: [admission_id, prediction_time], kept: true}}
    columns:
      - *admission_id
      - *patient_id
      - {name: prediction_time, description: The landmark (UTC).}
      - &outcome
        name: outcome
        description: >-
          How the spell in hospital ended, through any stays that touch this one: alive, died,
          ecmo_transfer or unknown; null in hospital.
      - {name: hours_to_end, description: Hours to the end of the spell; null in hospital.}
      - name: event_48h
        description: >-
          death, discharge, ecmo_transfer or censored. Null until 48 hours have passed, whatever has
          happened, and if the stay ended in that time with an unknown outcome.
      - {name: hours_48h, description: "Hours to the event, at most 48; null until 48 have passed."}

  - name: admission_features
    description: >-
      One row per admission, with the inputs of the admission scores as known by discharge or the
      as-of time. The NEWS2 set is the first within 24 hours of admission, either side, and first
      blood results are the earliest within 96 hours.
    data_tests:
      - grain: {arguments: {key: [admission_id], kept: true}}
    columns:
      - *admission_id
      - *patient_id
      - {name: hospital, description: The hospital.}
      - {name: admitted_at, description: Presentation (UTC).}
      - {name: ended_at, description: Discharge or death (UTC); null in hospital.}
      - {name: spell_ended_at, description: When the last of the stays that touch this one ended (UTC).}
      - *outcome
      - *age
      - *male
      - *ethnicity
      - {name: age_masked, description: '1 if the source hid the exact age, as "> 89" or a band does.'}
      - {name: admission_type, description: emergency or elective; null if unknown.}
      - {name: specialty, description: "medical, surgical or other; null if unknown."}
      - {name: end_of_life_at, description: When end-of-life care first began (UTC).}
      - name: is_nosocomial
        description: >-
          1 if the first COVID-19 evidence to be reported dates from over 240 h after presentation.
      - {name: covid_confirmed, description: 1 if a positive SARS-CoV-2 test stands.}
      - {name: covid_confirmed_by_day_4, description: 1 if one stood at the end of day 4.}
      - {name: has_covid, description: 1 if a positive test or a COVID-19 diagnosis stands.}
      - name: covid_19
        description: >-
          The CARMc19 flag, 1 if a positive test or U07.1 was first known within 96 h of admission
          and one still stands.
      - {name: covid_vaccinated, description: 1 if vaccinated against COVID-19 before admission.}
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
      - {name: first_albumin, description: First albumin (g/L).}
      - {name: first_creatinine, description: First creatinine (µmol/L).}
      - {name: first_haemoglobin, description: First haemoglobin (g/L).}
      - {name: first_potassium, description: First potassium (mmol/L).}
      - {name: first_sodium, description: First sodium (mmol/L).}
      - {name: first_urea, description: First urea (mmol/L).}
      - {name: first_wcc, description: First white cell count (10⁹/L).}
      - {name: first_crp, description: First CRP (mg/L).}
      - {name: aki_stage, description: "NHS England stage of the first creatinine, 0 to 3."}
      - {name: aki_no_baseline, description: 1 if the stage is taken as 0 for want of a baseline.}
      - name: aki_repeat_suggested
        description: 1 at stage 0 if creatinine is over 26 µmol/L above the week's lowest.
      - name: fever
        description: 1 if flagged, or if the first temperature on day 0 is above 38 °C.
      - {name: isaric_4c, description: 4C total; null without COVID-19 or if an item is missing.}
      - {name: isaric_age, description: "Age in years, for 4C."}
      - {name: isaric_age_points, description: 4C points for age.}
      - {name: isaric_sex, description: "1 if male, for 4C."}
      - {name: isaric_sex_points, description: 4C points for sex.}
      - {name: isaric_comorbidities, description: "Number of comorbidities, for 4C."}
      - {name: isaric_comorbidities_points, description: 4C points for comorbidities.}
      - {name: isaric_respiratory_rate, description: "First respiratory rate (/min), for 4C."}
      - {name: isaric_respiratory_rate_points, description: 4C points for respiratory rate.}
      - {name: isaric_spo2, description: "First SpO2 (%), on air if there is one, for 4C."}
      - {name: isaric_spo2_points, description: 4C points for SpO2.}
      - {name: isaric_gcs, description: "First GCS, or else 15 if alert and 14 if not, for 4C."}
      - {name: isaric_gcs_points, description: 4C points for GCS.}
      - {name: isaric_urea, description: "First urea (mmol/L), for 4C."}
      - {name: isaric_urea_points, description: 4C points for urea.}
      - {name: isaric_crp, description: "First CRP (mg/L), for 4C."}
      - {name: isaric_crp_points, description: 4C points for CRP.}
      - {name: isaric_spo2_on_oxygen, description: 1 if SpO2 was measured only on oxygen.}
      - {name: isaric_comorbidities_approximate, description: 1 if counted from diagnoses.}
      - {name: news2_time, description: When the inputs of news2 were settled (UTC).}
      - {name: carm_n_time, description: When the inputs of carm_n were settled (UTC).}
      - {name: carm_nb_time, description: When the inputs of carm_nb were settled (UTC).}
      - {name: isaric_4c_time, description: When the inputs of isaric_4c were settled (UTC).}
      - {name: day_4_time, description: The local midnight that ends day 4 (UTC).}
      - {name: news2_ineligible_reason, description: Why news2 does not apply.}
      - {name: carm_n_ineligible_reason, description: Why carm_n does not apply.}
      - {name: carm_nb_ineligible_reason, description: Why carm_nb does not apply.}
      - {name: isaric_4c_ineligible_reason, description: Why isaric_4c does not apply.}
      - {name: day_4_ineligible_reason, description: Why day_4 does not apply.}

  - name: lab_trajectories
    description: >-
      One row per admission, test and day from 0 to 4 with a result known by the end of day 4.
    data_tests:
      - grain: {arguments: {key: [admission_id, concept, day], kept: true}}
    columns:
      - *admission_id
      - *patient_id
      - {name: concept, description: "ldh, crp, platelets, creatinine or lymphocytes."}
      - {name: day, description: Local calendar days since the date of admission.}
      - name: value
        description: >-
          The day's mean, in U/L for LDH, mg/L for CRP, µmol/L for creatinine and 10⁹/L for cells.

  - name: inpatients
    description: One row per admission in hospital at the as-of time, including those set aside.
    data_tests:
      - grain: {arguments: {key: [admission_id]}}
    columns:
      - *admission_id
      - *patient_id
      - {name: display_id, description: The number that ward staff know.}
      - {name: hospital, description: The hospital.}
      - {name: ward, description: The present ward; null if none is recorded.}
      - {name: bed, description: The present bed.}
      - {name: level_of_care, description: ward or icu; null if not known.}
      - {name: admitted_at, description: Presentation (UTC).}
      - {name: expected_discharge_at, description: "Planned discharge, if within a year (UTC)."}
      - {name: end_of_life_care, description: 1 if on end-of-life care at the as-of time.}
      - {name: set_aside_reason, description: "Why the admission cannot be scored, if so."}
      - {name: stay_doubts, description: What is in doubt about the stay itself; null if nothing is.}
      - {name: quiet_since, description: "The newest entry of any kind, if it is 14 days old or more (UTC)."}
