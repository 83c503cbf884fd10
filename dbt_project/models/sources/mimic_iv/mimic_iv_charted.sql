select
    charted.subject_id as patient_id,
    coalesce(items.meaning, charted.itemid) as code,
    case
        when items.meaning = 'oxygen_device' then coalesce(devices.meaning, charted.value)
        -- Only its words tell a tube from silence.
        when items.meaning = 'gcs_verbal' then coalesce(charted.value, charted.valuenum)
        when items.meaning is not null then coalesce(charted.valuenum, charted.value)
    end as value,
    charted.charttime as observed_at,
    charted.hadm_id as admission_id,
    coalesce(charted.valueuom, items.unit) as unit,
    charted.storetime as available_at,
    charted._load_id,
    charted._file_id,
    charted._line,
    charted._fault,
    case when items.meaning is null and charted._fault is null then 'item_not_needed' end as _unused
from {{ stored('mimic_iv', 'chartevents') }} as charted
left join {{ ref('mimic_iv_items') }} as items on charted.itemid = items.itemid
left join {{ ref('mimic_iv_terms') }} as devices
    on items.meaning = devices.subject and charted.value = devices.term
-- These rows are accounted for by mimic_iv__interventions.
where items.meaning is distinct from 'code_status'
