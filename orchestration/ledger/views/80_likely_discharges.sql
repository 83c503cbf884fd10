select
    admission_id,
    patient_id,
    display_id,
    hospital,
    ward,
    bed,
    discharge_chance_24h,
    discharge_chance_48h,
    expected_discharge_at,
    expected_discharge_at_local,
    coalesce(cast(expected_discharge_at_local as date) < as_of_date, false) as is_overdue,
    day_of_stay,
    coalesce(day_of_stay >= 7, false) as is_long_stay,
    discharge_cautions as cautions,
    discharge_not_checked as not_checked,
    row_number() over (
        partition by ward order by discharge_chance_48h desc nulls last, admission_id
    ) as place_in_ward,
    run_id,
    as_of,
    as_of_local,
    is_synthetic,
    ward_name,
    ward_key,
    admission_key
from {reporting}.ward_board
where is_stable and (discharge_chance_48h >= 0.4 or expected_discharge_at <= as_of + interval '48' hour)
