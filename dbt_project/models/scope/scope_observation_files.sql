{{ config(enabled=target.type == 'trino', materialized='incremental', incremental_strategy='append') }}

select distinct
    patient_id,
    _file_id
from {{ contract_table('observations') }} as source
where {{ is_new() }}
