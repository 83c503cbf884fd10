{#
    Copying the readings is the largest write of a run, so DuckDB reads them through a view. The
    union would hide their statistics from PostgreSQL's planner, and add stages to Trino's queries.
#}
{% if target.type == 'duckdb' %}{{ config(materialized='view') }}{% endif %}

select {{ observation_columns() }}
from {{ ref('stg_observation_readings') }} as readings
where not is_borrowed and not exists (
    select 1 from {{ ref('stg_observation_revisions') }} as revisions
    where revisions.key_hash = readings.key_hash
)

union all

select {{ observation_columns() }}
from {{ ref('stg_observation_revisions') }}
where not is_borrowed
