select
    runs.as_of,
    wards.run_id,
    wards.ward,
    wards.hospital,
    wards.beds,
    wards.occupied,
    -- A count of none says nothing if most of the ward could not be judged.
    nullif(wards.high_priority, case when 2 * wards.priority_unknown > wards.occupied then 0 end)
        as high_priority,
    wards.risk_high,
    wards.risk_raised,
    wards.risk_low,
    wards.rank_only,
    wards.unscored,
    wards.end_of_life,
    nullif(wards.risk_rising, case when 2 * wards.trend_unknown > wards.occupied then 0 end)
        as risk_rising,
    nullif(wards.news2_5_or_more, case when 2 * wards.without_news2 > wards.occupied then 0 end)
        as news2_5_or_more,
    wards.without_news2,
    wards.with_oxygen,
    wards.in_intensive_care,
    wards.with_stale_vitals,
    wards.review_ranked,
    wards.review_without_cautions,
    wards.review_unranked,
    wards.beds - wards.occupied as free_beds,
    cast(wards.occupied as double precision) / nullif(wards.beds, 0) as occupancy,
    wards.run_id = {{ shown_run() }} as is_shown,
    {{ local("runs.as_of") }} as as_of_local,
    cast({{ local("runs.as_of") }} as date) as as_of_date,
    settings.is_synthetic,
    coalesce(wards.ward, '(no ward)') as ward_name,
    md5(coalesce(wards.ward, '')) as ward_key,
    concat(wards.run_id, '-', md5(coalesce(wards.ward, ''))) as summary_key,
    wards.in_doubt,
    wards.set_aside,
    wards.priority_unknown,
    wards.trend_unknown
from {{ with_restated("ward_rows") }} as wards
{{ join_published("wards") }}
inner join {ledger}.run_settings as settings on wards.run_id = settings.run_id
where {{ is_in_force("wards") }}
