{{ config(materialized='table') }}

{{ terms_from(ref('fhir_standard_terms')) }}
