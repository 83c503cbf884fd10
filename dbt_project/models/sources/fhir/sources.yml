sources:
  - name: fhir
    description: The resources as the loader flattens and stores them, with every version.
    schema: "{{ var('schema_prefix', '') }}raw"
    tables:
      - name: patient
        identifier: fhir_patient
        config: {meta: {dagster: {asset_key: [raw, fhir_patient]}}}
      - name: encounter
        identifier: fhir_encounter
        config: {meta: {dagster: {asset_key: [raw, fhir_encounter]}}}
      - name: location
        identifier: fhir_location
        config: {meta: {dagster: {asset_key: [raw, fhir_location]}}}
      - name: observation
        identifier: fhir_observation
        config: {meta: {dagster: {asset_key: [raw, fhir_observation]}}}
      - name: condition
        identifier: fhir_condition
        config: {meta: {dagster: {asset_key: [raw, fhir_condition]}}}
      - name: medication
        identifier: fhir_medication
        config: {meta: {dagster: {asset_key: [raw, fhir_medication]}}}
      - name: medication_administration
        identifier: fhir_medication_administration
        config: {meta: {dagster: {asset_key: [raw, fhir_medication_administration]}}}
      - name: procedure
        identifier: fhir_procedure
        config: {meta: {dagster: {asset_key: [raw, fhir_procedure]}}}
