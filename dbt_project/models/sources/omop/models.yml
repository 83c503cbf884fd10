models:
  - name: omop_terms
    description: >
      One row per term and meaning, standard or the site's own.
  - name: omop_visits
    description: >
      One row for each visit, with its id again as `admission_id` if it is now an admission.
  - name: omop__patients
    description: >
      The contract's patients, one row for each version of a person.
  - name: omop__admissions
    description: >
      The contract's admissions, one row for each version of a visit. Visits of other kinds stay,
      marked as not needed, so that a change to one rebuilds its patient.
  - name: omop__observations
    description: >
      The contract's observations, one row for each version of a measurement or observation. The
      site's codes.csv outranks the standard concept.
  - name: omop__ward_stays
    description: >
      The contract's ward stays, one row for each version of a visit detail.
  - name: omop__diagnoses
    description: >
      The contract's diagnoses, one row for each version of a condition.
  - name: omop__medications
    description: >
      One row per version of each dose, from drug exposures.
  - name: omop__interventions
    description: >
      The contract's interventions, one row for each version of a procedure.
  - name: omop__wards
    description: >
      One row per version of each ward, the care sites of admissions' visit details.
