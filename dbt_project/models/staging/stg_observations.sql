{#
    The few revised rows are put back among the readings. Copying the rest would double the largest
    write of a run, and a union would hide their statistics from PostgreSQL's planner.
#}
{{ config(
    materialized='view',
    pre_hook=[
        "delete from {{ ref('stg_observation_readings') }} where key_hash in"
        " (select key_hash from {{ ref('stg_observation_revisions') }})",
        "insert into {{ ref('stg_observation_readings') }} ({{ observation_columns() }}, key_hash, is_borrowed)"
        " select {{ observation_columns() }}, key_hash, is_borrowed from {{ ref('stg_observation_revisions') }}",
    ]
) }}
{% do ref('stg_observation_revisions') %}

select {{ observation_columns() }}
from {{ ref('stg_observation_readings') }}
where not is_borrowed
