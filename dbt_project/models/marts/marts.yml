models:
  - name: census
    description: >-
      Where every inpatient was, scored or not: one row per admission and spell in one place. The
      spells of a stay have no gaps and never overlap, so the rows with from_at <= t, and until_at
      null or after t, are the inpatients at time t.
    config: &contract {contract: {enforced: true}, on_schema_change: append_new_columns}
    data_tests:
      # The scores do not depend on this table, so a fault in it does not hold them back.
      - grain: {arguments: {key: [admission_id, from_at], kept: true}, config: {severity: warn}}
    columns:
      - &admission_id {name: admission_id, data_type: varchar, description: The hospital's identifier for the stay.}
      - &patient_id {name: patient_id, data_type: varchar, description: The hospital's identifier for the patient.}
      - name: from_at
        # Iceberg stores microseconds alone, and Trino's default is milliseconds.
        data_type: &time "timestamp{{ '(6)' if target.type == 'trino' }}"
        description: When the spell began (UTC); the as-of time if the admission was set aside.
      - {name: until_at, data_type: *time, description: When the spell ended (UTC); null if it has not.}
      - {name: ward, data_type: varchar, description: The ward; null while none is recorded.}
      - {name: level_of_care, data_type: varchar, description: ward or icu; null while no ward is recorded.}
      - {name: admitted_at, data_type: *time, description: Presentation (UTC).}
      - {name: ended_at, data_type: *time, description: Discharge or death (UTC); null while in hospital.}
      - {name: outcome, data_type: varchar, description: "alive, died, ecmo_transfer or unknown; null while in hospital."}
      - {name: age, data_type: double precision, description: Years of age on admission.}
      - {name: admission_type, data_type: varchar, description: "emergency, elective or null."}
      - {name: specialty, data_type: varchar, description: "medical, surgical, other or null."}
      - {name: end_of_life_at, data_type: *time, description: When end-of-life care was known to have begun (UTC). Its end starts a new spell.}

  - name: inpatient_readings
    description: >-
      What the board knows of each inpatient's present state, as of the last build. One row per
      NEWS2 item or blood test and time, for the last 37 hours and the newest of each; per oxygen
      state; and per entry that was set aside and has not been followed by one that could be read.
    config: *contract
    columns:
      - *admission_id
      - *patient_id
      - {name: item, data_type: varchar, description: The vital sign or blood test; consciousness and oxygen each join several concepts.}
      - {name: observed_at, data_type: *time, description: When it was measured (UTC); null if that could not be read.}
      - {name: available_at, data_type: *time, description: When it was reported (UTC).}
      - name: value
        data_type: double precision
        description: >-
          In its canonical unit; 1 or 0 for oxygen; from 0 (alert) to 5 (unresponsive) for
          consciousness. Null if the entry was set aside.
      - {name: points, data_type: integer, description: Its NEWS2 points.}
      - name: level
        data_type: varchar
        description: >-
          critical or abnormal for a blood result, or the oxygen device; high_concentration for a
          reservoir mask, 50% or 10 L/min.
      - {name: problem, data_type: varchar, description: "Why the entry was set aside, or is in doubt."}

  - name: ward_beds
    description: One row per ward that the input lists, whether or not it has patients.
    config: *contract
    columns:
      - {name: ward, data_type: varchar, description: The ward's name.}
      - {name: hospital, data_type: varchar, description: The ward's hospital.}
      - {name: beds, data_type: integer, description: The ward's beds; null if the input does not say.}

  - name: feed_profile
    description: One row per feed that a site can send.
    config: *contract
    columns:
      - {name: feed, data_type: varchar, constraints: [type: not_null], description: A concept or an input table.}
      - {name: first_at, data_type: *time, description: Its first accepted entry (UTC); null if it has had none.}
      - {name: last_at, data_type: *time, description: Its last accepted entry (UTC).}

  - name: run_profile
    description: One row, with the figures by which the last build was judged.
    config: *contract
    columns:
      - {name: as_of, data_type: *time, description: The as-of time (UTC).}
      - {name: last_movement_at, data_type: *time, description: The newest admission or discharge (UTC).}
      - {name: usual_daily_movements, data_type: double precision, description: Their median daily number over 14 days.}
      - {name: admissions, data_type: bigint, description: The number of accepted admissions.}
      - {name: census, data_type: bigint, constraints: [type: not_null], description: The number of inpatients.}
      - {name: unlisted_admissions, data_type: bigint, description: Admissions that may be open and have no id to be listed by.}
      - {name: quiet_stays, data_type: bigint, description: Open stays with no entry of any kind for 14 days.}
      - {name: second_open_stays, data_type: bigint, description: Inpatients' older open stays that are set aside.}
      - {name: longest_inpatient_since, data_type: *time, description: The earliest admission of an inpatient (UTC).}

  - name: planned_admissions
    description: One row per admission whose newest version is planned. The bed forecast reads it.
    config: *contract
    columns:
      - *admission_id
      - *patient_id
      - {name: hospital, data_type: varchar, description: The hospital; null if none is given.}
      - {name: planned_at, data_type: *time, description: "When the patient is due (UTC); 09:00 if only the date is given."}

  - name: rejected_rows
    description: One row per input row that is set aside.
    config: *contract
    columns:
      - &table_name {name: table_name, data_type: varchar, description: The input table.}
      - {name: reason, data_type: varchar, description: Why the row is set aside.}
      - {name: file, data_type: varchar, description: "The file, within the input folder."}
      - {name: line, data_type: bigint, description: The line in that file.}
      - {name: code, data_type: varchar, description: An observation's code.}
      - {name: subject, data_type: varchar, description: "What could not be read: `value`, or a subject of words.csv such as `unit`."}
      - {name: word, data_type: varchar, description: "The text that could not be read, up to 200 characters. Bars separate a coding's labels."}
      - {name: advice, data_type: varchar, description: What to do about it.}
      - &owner {name: owner, data_type: varchar, description: The patient or admission that the rows are rebuilt with.}

  - name: row_counts
    description: >-
      One row per owner, input table, disposition and reason. Together they count every stored row.
      Rows that the site's own SQL added are under `site__` and the table's name.
    config: *contract
    columns:
      - *table_name
      - {name: disposition, data_type: varchar, constraints: [type: not_null], description: "used, superseded, duplicate, not_needed or rejected."}
      - {name: reason, data_type: varchar, description: "Why the rows are not used, or a remark on rows that are."}
      - *owner
      - {name: row_count, data_type: bigint, constraints: [type: not_null], description: The number of rows.}
