with parts as (
    select
        charted.*,
        items.meaning as part,
        {{ try_number('charted.valuenum') }} as points,
        row_number() over (
            partition by charted.subject_id, charted.charttime, charted.itemid
            order by charted.storetime desc nulls last, charted._file_id desc, charted._line desc
        ) = 1 as is_latest
    from {{ stored('mimic_iv', 'chartevents') }} as charted
    inner join {{ ref('mimic_iv_items') }} as items on charted.itemid = items.itemid
    where items.meaning in ('gcs_eye', 'gcs_verbal', 'gcs_motor')
),

totals as (
    select
        *,
        count(case when is_latest then points end) over assessment as parts_found,
        sum(case when is_latest then points end) over assessment as total,
        max(storetime) over assessment as last_stored,
        max(_load_id) over assessment as last_load_id
    from parts
    window assessment as (partition by subject_id, charttime)
),

judged as (
    select
        *,
        case
            when not is_latest then 'earlier_version'
            when parts_found < 3 then 'incomplete_gcs'
            when part != 'gcs_motor' then 'part_of_gcs'
        end as _unused
    from totals
)

select
    subject_id as patient_id,
    case when _unused is null then 'gcs' else part end as code,
    case when _unused is null then cast(cast(total as bigint) as varchar) end as value,
    charttime as observed_at,
    hadm_id as admission_id,
    cast(null as varchar) as unit,
    last_stored as available_at,
    last_load_id as _load_id,
    _file_id,
    _line,
    _fault,
    _unused
from judged
