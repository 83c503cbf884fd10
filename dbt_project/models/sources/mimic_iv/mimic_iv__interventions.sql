select
    procedures.subject_id as patient_id,
    items.meaning as kind,
    procedures.starttime as started_at,
    procedures.hadm_id as admission_id,
    procedures.endtime as ended_at,
    cast(null as varchar) as status,
    procedures._load_id,
    procedures._file_id,
    procedures._line,
    procedures._fault,
    case
        when procedures._fault is not null then null
        when items.meaning is null then 'item_not_needed'
        when
            procedures._file_id < max(procedures._file_id)
            over (partition by procedures.subject_id, procedures.orderid)
            then 'earlier_version'
    end as _unused
from {{ stored('mimic_iv', 'procedureevents') }} as procedures
left join {{ ref('mimic_iv_items') }} as items on procedures.itemid = items.itemid

union all

select
    charted.subject_id as patient_id,
    'end_of_life_care' as kind,
    -- An intervention has one time, so a decision charted late counts from when it was stored.
    {{ greatest_of(['charted.charttime', 'charted.storetime']) }} as started_at,
    charted.hadm_id as admission_id,
    null as ended_at,
    null as status,
    charted._load_id,
    charted._file_id,
    charted._line,
    charted._fault,
    case
        when lower(coalesce(charted.value, '')) not like 'comfort measures%' then 'not_comfort_care'
        when
            charted._file_id < max(charted._file_id)
            over (partition by charted.subject_id, charted.charttime, charted.itemid)
            then 'earlier_version'
    end as _unused
from {{ stored('mimic_iv', 'chartevents') }} as charted
inner join {{ ref('mimic_iv_items') }} as items on charted.itemid = items.itemid
where items.meaning = 'code_status'
