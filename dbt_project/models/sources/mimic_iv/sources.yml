sources:
  - name: mimic_iv
    description: MIMIC-IV's tables as the loader stores them, as text and with every version.
    schema: "{{ var('schema_prefix', '') }}raw"
    tables:
      - name: patients
        identifier: mimic_patients
        description: "hosp: sex, and the age in an anchor year."
      - name: admissions
        identifier: mimic_admissions
        description: "hosp: one row for each hospital stay."
      - name: services
        identifier: mimic_services
        description: "hosp: the service that cared for the patient, and each change."
      - name: transfers
        identifier: mimic_transfers
        description: "hosp: each move between care units."
      - name: diagnoses_icd
        identifier: mimic_diagnoses_icd
        description: "hosp: billed diagnoses, in ICD-9 or ICD-10, without times."
      - name: labevents
        identifier: mimic_labevents
        description: "hosp: laboratory results."
      - name: omr
        identifier: mimic_omr
        description: "hosp: measurements from the online medical record, by date."
      - name: emar
        identifier: mimic_emar
        description: "hosp: medicines given or withheld."
      - name: emar_detail
        identifier: mimic_emar_detail
        description: "hosp: the products that made up each dose."
      - name: chartevents
        identifier: mimic_chartevents
        description: "icu: everything charted at the bedside."
      - name: inputevents
        identifier: mimic_inputevents
        description: "icu: infusions and boluses."
      - name: procedureevents
        identifier: mimic_procedureevents
        description: "icu: procedures, with their start and end."
      - name: edstays
        identifier: mimic_edstays
        description: "ed: one row for each visit."
      - name: triage
        identifier: mimic_triage
        description: "ed: the first vital signs of a visit, without a time."
      - name: vitalsign
        identifier: mimic_vitalsign
        description: "ed: later vital signs."
