models:
  - name: int_as_of
    description: One row, with the run's as-of time and the last event that was not followed.

  - name: int_admissions
    description: One row per admission that began by the as-of time, as it was known then.
    data_tests:
      - grain: {arguments: {key: [stay_number]}}

  - name: int_spells
    description: One row per admission, with the spell in hospital that it is part of, and how that ended.

  - name: int_last_entries
    description: One row per open admission, with the time of its newest entry of any kind.

  - name: int_stay_doubts
    description: One row per open admission, with what is in doubt about the stay itself.

  - name: int_set_aside_inpatients
    description: One row per admission that is set aside while the patient may be in hospital.

  - name: int_broken_admission_lines
    description: One row per line of the newest admissions that could not be split into columns.

  - name: int_end_of_life_care
    description: One row per accepted entry of end-of-life care, with when it starts and ends.

  - name: int_observations
    description: >-
      One row per accepted version of an observation. It is in force from `available_at` until
      `superseded_at`. An oxygen entry that could not be read is here too, with the value -1.

  - name: int_ward_stays
    description: One row per accepted ward stay, ended by the next transfer at the latest.

  - name: int_listed_diagnoses
    description: >-
      One row per known diagnosis and code list, or one with no list if its code is in none.

  - name: int_covid_evidence
    description: One row per admission and positive test version or COVID-19 diagnosis.

  - name: int_covid_status
    description: One row per admission in which COVID-19 was ever reported.

  - name: int_series
    description: >-
      One row per admission and kind of prediction time, with its first time and its number of daily
      steps. The as-of time is a series of one, and so is the end of day 4.

  - name: int_points
    description: >-
      One row per prediction time, which is an eligible landmark or the as-of time of an inpatient.

  - name: int_lasting_observations
    description: >-
      One row per version of an entry that lasts until changed, with the time after which no
      prediction needs it.

  - name: int_index_observations
    description: >-
      One row per version of an observation near admission, including those since withdrawn.

  - name: int_oxygen_timeline
    description: >-
      One row per point and time with an SpO2 or an oxygen entry, with the device, flow and charted
      FiO2 then in force. A point is a prediction time or an admission.

  - name: int_oxygen_states
    description: One row per row of the oxygen timeline, with its FiO2 and S/F ratio.
    data_tests:
      - grain: {arguments: {key: [point_id, observed_at]}}

  - name: int_rounds
    description: One row per point and time at which a NEWS2 item was charted.

  - name: int_vital_sign_sets
    description: >-
      One row per point with a complete set, which is the newest for a prediction time and the first
      for an admission.

  - name: int_news2
    description: One row per point with a complete set, with its oxygen, scale and points.

  - name: int_later_alerts
    description: >-
      One row per inpatient with items charted after their NEWS2 set, naming those that would score
      3.

  - name: int_bedside_states
    description: One row per prediction time, with the latest GCS, frailty and oxygen.

  - name: int_body_mass
    description: One row per prediction time with a known weight, height or BMI.

  - name: int_vital_summaries
    description: One row per point number with a vital sign in the 48 hours before it.

  - name: int_lab_summaries
    description: One row per prediction time with a blood result in the last 48 hours.

  - name: int_treatments
    description: One row per prediction time at which any treatment counts.

  - name: int_separate_items
    description: >-
      One row per point with a vital sign, with each NEWS2 item taken on its own, whether or not
      the items make a set, and the sum of their points.

  - name: int_stay_extremes
    description: One row per step of a series, with the worst values of the stay as known by then.

  - name: int_first_values
    description: One row per admission with any first value, and when each was settled.

  - name: int_aki
    description: One row per admission with a first creatinine, with its NHS England stage.

  - name: int_isaric_4c
    description: One row per admission with COVID-19, with the items and total of 4C.

  - name: int_day_4_observations
    description: One row per result that the day-4 model can use, as known at the end of day 4.

  - name: int_fever
    description: One row per admission with a fever flag or a temperature on day 0.

  - name: int_misfiled_observations
    description: One row per NEWS2 item that was set aside because its patient has no such admission.

  - name: int_feed_spans
    description: One row per patient and feed, with its first and last entry. Kept between runs.
