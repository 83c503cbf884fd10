models:
  - name: mimic_iv__patients
    description: >
      The contract's patients, one row for each raw row. There are no birth dates. Ethnicity is the
      race recorded at the first admission.
  - name: mimic_iv__admissions
    description: >
      The contract's admissions, one row for each raw row. A stay starts at registration in the
      emergency department when that is earlier. Age is the anchor age plus the years since the
      anchor year, and specialty is that of the first service.
  - name: mimic_iv__observations
    description: One row per version of each observation, from the five models that read them.
  - name: mimic_iv__ward_stays
    description: >
      The contract's ward stays, one row for each transfer. Intensive and coronary care units are
      `icu`; intermediate and step-down units are not.
  - name: mimic_iv__diagnoses
    description: One row per version of each diagnosis. They have no time, so each is known from discharge.
  - name: mimic_iv__medications
    description: One row per version of each dose, from the wards' record and intensive care's infusions.
  - name: mimic_iv__interventions
    description: >
      One row per version of each intervention, invasive ventilation and dialysis from procedures, and
      end-of-life care from a code status of comfort measures only.
  - name: mimic_iv__wards
    description: The contract's wards, one row for each care unit in transfers. Beds are unknown.
  - name: mimic_iv_laboratory
    description: >
      One row for each laboratory result. A blood gas takes the specimen type reported with it. A
      pO2 without one is not used, as it may be venous.
  - name: mimic_iv_charted
    description: One row for each charted value, other than code status and the parts of the GCS.
  - name: mimic_iv_emergency
    description: >
      One row for each of six vital signs at triage and at each later round. Triage is timed at
      arrival.
  - name: mimic_iv_body_size
    description: One row for each row of omr. Only weight, height and BMI are used.
  - name: mimic_iv_doses
    description: >
      One row for each event in emar, with the sum of its products' doses. An infusion that is
      started, changed or confirmed counts as an intravenous dose.
  - name: mimic_iv_infusions
    description: >
      A vasoactive infusion as doses at its start, every 12 hours and at its end, so that each
      24-hour window that it touches holds one. Other inputs have one row each.
