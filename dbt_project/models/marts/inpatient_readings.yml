models:
  - name: inpatient_readings
    description: >-
      What the board knows of each inpatient's present state, as of the last build. One row per NEWS2
      item or blood test and time, for the last 37 hours and the newest of each; per oxygen state; and
      per entry that was set aside and has not been followed by one that could be read.
    columns:
      - {name: admission_id, description: The hospital's identifier for the stay.}
      - {name: patient_id, description: The hospital's identifier for the patient.}
      - {name: item, description: "The vital sign or blood test; consciousness and oxygen each join several concepts."}
      - {name: observed_at, description: "When it was measured (UTC); null if that could not be read."}
      - {name: available_at, description: When it was reported (UTC).}
      - name: value
        description: >-
          In its canonical unit; 1 or 0 for oxygen; from 0 (alert) to 5 (unresponsive) for
          consciousness. Null if the entry was set aside.
      - {name: points, description: Its NEWS2 points.}
      - {name: level, description: "critical or abnormal for a blood result, or the oxygen device; high_concentration for a reservoir mask, 50% or 10 L/min."}
      - {name: problem, description: "Why the entry was set aside, or is in doubt."}

  - name: int_misfiled_observations
    description: One row per NEWS2 item that was set aside because its patient has no such admission.

seeds:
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
