models:
  - name: stg_words
    description: >-
      One row per subject, word and meaning, from the seeds and the site's words.csv, with the word
      reduced as the `word_key` macro reduces it.

  - name: stg_patients
    description: One row per raw patient row in scope, with its disposition and reason.

  - name: stg_merges
    description: >-
      One row per patient id in scope that was merged into another, and one per admission that has
      moved from it to another.

  - name: stg_people
    description: >-
      One row per row of `stg_merges`, with the id at the end of its chain of merges. Kept between
      runs, for erasures.

  - name: stg_admission_text
    description: One row per raw admission row in scope, with its words, times and age read.

  - name: stg_admission_rows
    description: One row per raw admission row in scope, with its disposition before other rows are considered.

  - name: stg_stay_links
    description: >-
      One row per admission that is sound by itself, as judged beside the person's others.
      `stay_number` is the stay that its rows count for: its own, or the one that overtook it.

  - name: stg_admissions
    description: >-
      One row per raw admission row in scope, with its disposition and reason, and until when one
      that is set aside may be open.

  - name: stg_shared_results
    description: >-
      One row per observation id, patient and file, for ids sent under several patients. Versions of
      one result have one `result_number`.

  - name: stg_stays
    description: One row per accepted admission in scope. `stay_number` holds for this run only.
    data_tests:
      - grain: {arguments: {key: [admission_id]}}

  - name: stg_stay_catchments
    description: >-
      One row per patient and period, naming the stay that a row with no admission id joins.

  - name: stg_observation_text
    description: One row per raw observation row of the patients in scope, as text.

  - name: stg_observation_entries
    description: One row per code, unit, specimen, value and status seen, as text.

  - name: stg_observation_times
    description: One row per time seen, with its meaning in UTC.

  - name: stg_observation_codes
    description: >-
      One row per code, unit and specimen seen, with its concept, conversion and bounds. A second
      row would double its observations.
    data_tests:
      - grain: {arguments: {key: [code, unit, specimen]}}

  - name: stg_observation_values
    description: One row per entry, converted to its concept's unit, or with its problem.

  - name: stg_observation_readings
    description: >-
      One row per raw observation row, typed, with its stay and its disposition before
      `stg_observations` applies the revisions. `code` is kept only where the row could be rejected.

  - name: stg_observation_versions
    description: >-
      One row per reading that shares its key with another, with its merged value and the time at
      which a correction replaced it.

  - name: stg_observation_revisions
    description: >-
      One row per reading whose disposition depends on others: its result's versions, or the other
      pressure of its pair.

  - name: stg_observations
    description: >-
      One row per raw observation row in scope, with its stay, the period in which it was in force,
      its disposition and reason.

  - name: stg_ward_stays
    description: One row per raw ward stay row in scope, with its disposition and reason.

  - name: stg_diagnoses
    description: One row per raw diagnosis row in scope, with its disposition and reason.

  - name: stg_medications
    description: One row per raw dose in scope, with its disposition and reason.

  - name: stg_interventions
    description: One row per raw intervention row in scope, with its disposition and reason.

  - name: stg_wards
    description: One row per raw ward row, with its disposition and reason.

  - name: stg_patient_events
    description: >-
      One row per patient in scope, with the time until which their features can change
      with no new input.
