seeds:
  - name: omop_concepts
    description: >
      Standard concepts of the OHDSI vocabularies that wardcast knows without a concept table, each
      with the code, unit or word that the input contract takes for it.
    config:
      column_types: {concept_id: varchar, reads_as: varchar}
    columns:
      - name: concept_id
        data_tests: [unique, not_null]
  - name: omop_standard_terms
    description: Concepts that mark a kind of visit, ward, discharge, procedure or drug record.
