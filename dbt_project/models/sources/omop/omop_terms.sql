{{ config(materialized='table') }}

{{ terms_from(ref('omop_standard_terms')) }}
