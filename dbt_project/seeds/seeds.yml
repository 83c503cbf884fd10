seeds:
  - name: concepts
    description: >
      Each clinical concept with its canonical unit and its bounds, which reject only the
      impossible and have had no clinical review. `unit_is_implied` marks concepts whose rows need
      no unit. `spans_stays` marks those that count for a patient outside any stay. `label`
      is its name in a sentence.
    config:
      column_types: {lowest: double precision, highest: double precision}
  - name: unit_spellings
    description: Spellings of each unit, reduced as the `unit_key` macro reduces them.
    config:
      column_types: {spelling: varchar}
  - name: unit_conversions
    description: Other units for a concept. The canonical value is (value + addend) × factor.
    config:
      column_types: {addend: double precision, factor: double precision}
  - name: loinc_codes
    description: LOINC codes, with the specimen where the code names one.
    config:
      column_types: {code: varchar}
  - name: snomed_codes
    description: >
      SNOMED CT codes for observations. `value_map` is as in a site's codes.csv: it gives a value
      to a finding that has none, or that is only true or false.
    config:
      column_types: {code: varchar, value_map: varchar}
  - name: spellings
    description: >
      Accepted spellings of coded values. A coded observation is stored as its severity, so the
      worst of several is the greatest.
    config: &spellings
      column_types: {spelling: varchar, meaning: varchar, severity: double precision}
  - name: status_spellings
    description: >
      Statuses of rows, after FHIR R4 and HL7 v2 tables 0085 and 0322. The subject `status` is for
      every table, and one such as `observation_status` for its own.
    config: *spellings
  - name: stay_spellings
    description: >
      Words for patients, admissions, ward stays and interventions. A prefix names a code's system:
      `nubc` (UB-04 discharge status), `nhs` (discharge destination), `nhs_method` or OMOP's `concept`.
    config: *spellings
  - name: outcome_phrases
    description: Phrases in a destination that tell how a stay ended. The lowest precedence wins.
  - name: ethnicity_words
    description: Words that place a recorded ethnicity in a group. The lowest precedence wins.
  - name: oxygen_flows
    description: FiO2 by device and flow in L/min, after the EPIC II tables as Wiegand et al. use them.
    config:
      column_types: {flow: double precision, fio2: double precision}
  - name: code_lists
    description: >
      Ranges of ICD-10 prefixes, and of the nearest ICD-9-CM ones, which are this project's. The
      ICD-10 comorbidity and COVID-19 lists follow Wiegand et al. The 4C lists are this project's
      approximation to conditions that 4C defines clinically.
    config:
      column_types: {first_code: varchar, last_code: varchar}
  - name: score_bands
    description: >
      Points for NEWS2 (© Royal College of Physicians 2017) and the ISARIC 4C Mortality Score.
      Values have six decimals, so a band from 14.000001 means "above 14".
    config:
      column_types: {at_least: double precision, below: double precision}
  - name: drugs
    description: Vasopressors, inotropes and steroids, with the daily steroid dose that is treatment.
    config:
      column_types: {threshold_mg: double precision}
  - name: rejection_advice
    description: What to do about each reason for setting a row aside.
  - name: blood_limits
    description: >-
      Blood results that keep a patient out of the discharge review, or earn a caution, in canonical
      units. They are round numbers that have had no clinical review.
    config:
      column_types:
        critical_up_to: double precision
        abnormal_up_to: double precision
        abnormal_from: double precision
        critical_from: double precision
