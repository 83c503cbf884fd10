{{ config(
    materialized='incremental', incremental_strategy='append', unlogged=false,
    indexes=where_needed([{'columns': ['one_id']}])
) }}

with claims as (
    select distinct
        admission_id,
        patient_id
    from {{ contract_table('admissions') }} as source
    where
        admission_id != '' and patient_id != ''
        {% if not rebuilds_everyone() %}
            and admission_id in (select changed.admission_id from {{ ref('scope_changed_admissions') }} as changed)
        {% endif %}
),

pairs as (
    select
        one.patient_id as one_id,
        other.patient_id as other_id
    from claims as one
    inner join claims as other on one.admission_id = other.admission_id and one.patient_id < other.patient_id

    union all

    select
        patient_id as one_id,
        merged_into as other_id
    from {{ contract_table('patients') }} as source
    where {{ is_new() }} and patient_id != '' and merged_into is not null and {{ surviving_id() }} is not null
)

-- Both ways round, and each id with itself, so that following links never loses an id.
select distinct
    case when sides.side < 2 then pairs.one_id else pairs.other_id end as one_id,
    case when sides.side in (0, 2) then pairs.one_id else pairs.other_id end as other_id
from pairs
cross join (values (0), (1), (2), (3)) as sides (side)
{% if is_incremental() %}
    except
    select
        one_id,
        other_id
    from {{ this }}
{% endif %}
{% do ref('scope_changed_admissions') %}
