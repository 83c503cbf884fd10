sources:
  - name: omop
    description: The OMOP tables as the loader stores them, as text and with every version.
    schema: "{{ var('schema_prefix', '') }}raw"
    tables:
      - name: person
        identifier: omop_person
        config: {meta: {dagster: {asset_key: [raw, omop_person]}}}
      - name: visit_occurrence
        identifier: omop_visit_occurrence
        config: {meta: {dagster: {asset_key: [raw, omop_visit_occurrence]}}}
      - name: visit_detail
        identifier: omop_visit_detail
        config: {meta: {dagster: {asset_key: [raw, omop_visit_detail]}}}
      - name: measurement
        identifier: omop_measurement
        config: {meta: {dagster: {asset_key: [raw, omop_measurement]}}}
      - name: observation
        identifier: omop_observation
        config: {meta: {dagster: {asset_key: [raw, omop_observation]}}}
      - name: condition_occurrence
        identifier: omop_condition_occurrence
        config: {meta: {dagster: {asset_key: [raw, omop_condition_occurrence]}}}
      - name: drug_exposure
        identifier: omop_drug_exposure
        config: {meta: {dagster: {asset_key: [raw, omop_drug_exposure]}}}
      - name: procedure_occurrence
        identifier: omop_procedure_occurrence
        config: {meta: {dagster: {asset_key: [raw, omop_procedure_occurrence]}}}
      - name: death
        identifier: omop_death
        config: {meta: {dagster: {asset_key: [raw, omop_death]}}}
      - name: care_site
        identifier: omop_care_site
        config: {meta: {dagster: {asset_key: [raw, omop_care_site]}}}
      - name: concept
        identifier: omop_concept
        config: {meta: {dagster: {asset_key: [raw, omop_concept]}}}
