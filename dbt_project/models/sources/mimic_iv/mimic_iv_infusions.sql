with infusions as (
    select
        inputs.*,
        items.meaning as drug,
        {{ try_timestamp('inputs.starttime') }} as started_at,
        {{ try_timestamp('inputs.endtime') }} as ended_at,
        case
            when inputs._fault is not null then null
            when items.meaning is null then 'item_not_needed'
            when
                inputs._file_id < max(inputs._file_id)
                over (partition by inputs.hadm_id, inputs.orderid, inputs.itemid)
                then 'earlier_version'
            when {{ try_number('inputs.amount') }} <= 0 then 'dose_not_given'
        end as _unused
    from {{ stored('mimic_iv', 'inputevents') }} as inputs
    left join {{ ref('mimic_iv_items') }} as items on inputs.itemid = items.itemid
),

measured as (
    select
        *,
        cast(case
            when _unused is null and ended_at > started_at
                then ceil({{ seconds_between('started_at', 'ended_at') }} / 43200)
            else 0
        end as integer) as last_step
    from infusions
),

steps as (
    {{ with_steps('measured.*', 'measured', 0, 'last_step') }}
)

select
    hadm_id as admission_id,
    coalesce(drug, itemid) as drug,
    case
        when step = 0 then starttime
        when step = last_step then endtime
        else cast(started_at + step * interval '12' hour as varchar)
    end as given_at,
    cast(null as varchar) as dose,
    cast(null as varchar) as unit,
    cast('iv' as varchar) as route,
    _load_id,
    _file_id,
    _line,
    _fault,
    _unused
from steps
