{{ config(materialized='incremental', incremental_strategy='append', unlogged=false) }}

with observations as (
    select
        observation_id,
        patient_id
    from {{ contract_table('observations') }} as source
    where
        observation_id is not null
        {% if not rebuilds_everyone() %}
            and observation_id in (
                select fresh.observation_id
                from {{ contract_table('observations') }} as fresh
                where {{ is_new('fresh._load_id') }}
            )
        {% endif %}
),

moved as (
    select observation_id
    from observations
    group by observation_id
    having min({{ quick_hash(['patient_id']) }}) != max({{ quick_hash(['patient_id']) }})
)

select distinct
    source.observation_id,
    source.patient_id
from {{ contract_table('observations') }} as source
inner join moved on source.observation_id = moved.observation_id
{% if is_incremental() %}
    except
    select
        observation_id,
        patient_id
    from {{ this }}
{% endif %}
