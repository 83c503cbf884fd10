select
    ward_key,
    ward_name,
    ward,
    hospital,
    beds,
    is_shown as is_current
from (
    select
        summary.*,
        row_number() over (partition by summary.ward order by summary.run_id desc) as recency
    from {reporting}.ward_summary as summary
) as versions
where recency = 1
