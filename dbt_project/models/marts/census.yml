models:
  - name: census
    description: >
      Where every inpatient was, scored or not: one row per admission and spell in one place. The
      spells of a stay have no gaps and never overlap, so the rows with from_at <= t, and until_at
      null or after t, are the inpatients at time t.
    data_tests:
      - grain:
          arguments: {key: [admission_id, from_at], kept: true}
          # The scores do not depend on this table, so a fault in it does not hold them back.
          config: {severity: warn}
    columns:
      - name: admission_id
        description: The hospital's identifier for the stay.
      - name: patient_id
        description: The hospital's identifier for the patient.
      - name: from_at
        description: When the spell began (UTC); the as-of time if the admission was set aside.
      - name: until_at
        description: When the spell ended (UTC); null if it has not.
      - name: ward
        description: The ward; null while none is recorded.
      - name: level_of_care
        description: ward or icu; null while no ward is recorded.
      - name: admitted_at
        description: Presentation (UTC).
      - name: ended_at
        description: Discharge or death (UTC); null while in hospital.
      - name: outcome
        description: alive, died, ecmo_transfer or unknown; null while in hospital.
      - name: age
        description: Years of age on admission.
      - name: admission_type
        description: emergency, elective or null.
      - name: specialty
        description: medical, surgical, other or null.
      - name: end_of_life_at
        description: When end-of-life care was known to have begun (UTC). Its end starts a new spell.
