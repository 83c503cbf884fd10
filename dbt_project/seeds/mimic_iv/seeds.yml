seeds:
  - name: mimic_iv_items
    description: >
      The item ids that wardcast reads. Labels and specimens are those of MIMIC-IV's d_items and
      d_labitems (Johnson et al., PhysioNet). Percentage differentials are left out, and so is
      troponin I, which cannot be pooled with troponin T.
    config:
      column_types: {itemid: varchar, unit: varchar}
    columns:
      - name: itemid
        data_tests: [unique, not_null]
      - name: meaning
        description: A concept, intervention or drug, or a part that a source model assembles.
      - name: unit
        description: For rows that state none.
  - name: mimic_iv_terms
    description: >
      MIMIC-IV's coded values in the contract's words. Aerosol and tracheostomy devices count as
      high_flow, because their FiO2 is set and cannot be told from a flow.
