models:
  - name: scope_changed_admissions
    description: One row per admission with a new admission, ward or drug row.

  - name: scope_moved_observations
    description: >-
      One row per observation id and patient, for ids that have been sent under several patients.
      Kept between runs.

  - name: scope_patient_links
    description: >-
      One row per pair of patient ids that a merge or an admission has ever joined. Kept between runs.

  - name: scope_observation_files
    description: >-
      One row per run, patient and file that holds observations of theirs. It is kept between runs,
      on Trino alone, where it takes the place of an index.

  - name: scope_patients
    description: >-
      One row per patient whom this run rebuilds, because of new rows or because time has passed.

  - name: scope_admissions
    description: One row per admission whose rows this run stages.

  - name: scope_owners
    description: >-
      One row per patient and admission in scope, and one for the wards. An owner's rows are counted
      and replaced together.

  - name: builds
    description: >-
      One row per owner, with the run that last built it and the time until which later runs must
      rebuild it. Kept between runs.
