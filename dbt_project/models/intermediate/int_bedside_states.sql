with assessments as (
    select
        point_id,
        seconds_old,
        {{ reading_of('gcs') }} as gcs,
        {{ reading_of('frailty') }} as frailty
    from ({{ lasting_at_points(['gcs', 'frailty']) }}) as readings
    group by point_id, seconds_old
),

latest_assessments as (
    select
        point_id,
        {{ first_by('gcs', 'seconds_old') }} as gcs_latest,
        {{ first_by('frailty', 'seconds_old') }} as frailty
    from assessments
    group by point_id
),

oxygen as (
    select
        point_id,
        max({{ flag('is_assumed and spo2 is not null and seconds_old < 86400') }}) as oxygen_assumed,
        {{ first_by('case when spo2 is not null then ' ~ flag('fio2 is null') ~ ' end', 'seconds_old') }}
            as fio2_unknown,
        {{ first_by('on_oxygen', 'seconds_old') }} as on_oxygen
    from {{ ref('int_oxygen_states') }}
    where seconds_old is not null
    group by point_id
)

select
    points.point_id,
    latest_assessments.gcs_latest,
    latest_assessments.frailty,
    coalesce(oxygen.oxygen_assumed, 0) as oxygen_assumed,
    cast(coalesce(oxygen.fio2_unknown, 0) as integer) as fio2_unknown,
    cast(coalesce(oxygen.on_oxygen, 0) as integer) as on_oxygen
from {{ ref('int_points') }} as points
left join latest_assessments on points.point_id = latest_assessments.point_id
left join oxygen on points.point_id = oxygen.point_id
