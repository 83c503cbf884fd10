select
    runs.as_of,
    wards.*,
    wards.beds - wards.occupied as free_beds,
    cast(wards.occupied as double precision) / nullif(wards.beds, 0) as occupancy,
    wards.run_id = (
        select max(shown.run_id) from {ledger}.run_ends as shown
        where shown.status = 'published'
    ) as is_shown,
    timezone(settings.timezone, timezone('UTC', runs.as_of)) as as_of_local,
    cast(timezone(settings.timezone, timezone('UTC', runs.as_of)) as date) as as_of_date,
    settings.is_synthetic,
    coalesce(wards.ward, '(no ward)') as ward_name,
    md5(coalesce(wards.ward, '')) as ward_key,
    concat(wards.run_id, '-', md5(coalesce(wards.ward, ''))) as summary_key
from {ledger}.ward_rows as wards
inner join {ledger}.run_ends as runs on wards.run_id = runs.run_id
inner join {ledger}.run_settings as settings on wards.run_id = settings.run_id
where runs.status = 'published'
