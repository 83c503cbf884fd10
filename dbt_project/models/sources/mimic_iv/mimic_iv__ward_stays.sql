select
    hadm_id as admission_id,
    careunit as ward,
    intime as started_at,
    outtime as ended_at,
    cast(null as varchar) as bed,
    cast(null as varchar) as level_of_care,
    cast(null as varchar) as status,
    _load_id,
    _file_id,
    _line,
    _fault,
    case
        when _fault is not null then null
        when hadm_id = '' then 'no_admission'
        when eventtype = 'discharge' then 'discharge_event'
        -- A corrected start would otherwise stand beside the old one, as a second stay.
        when _file_id < max(_file_id) over (partition by hadm_id, transfer_id) then 'earlier_version'
    end as _unused
from {{ stored('mimic_iv', 'transfers') }} as transfers
