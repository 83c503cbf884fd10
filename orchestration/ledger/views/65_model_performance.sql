select
    performance.*,
    performance.subgroup_kind = 'Everyone' as is_everyone,
    releases.is_active,
    md5(concat_ws(
        '/', performance.release_id, performance.period_start,
        performance.subgroup_kind, performance.subgroup
    )) as performance_key
from {ledger}.performance_rows as performance
inner join (
    select periods.period_start, max(periods.run_id) as run_id
    from {ledger}.monitored_periods as periods
    inner join {ledger}.run_ends as runs on periods.run_id = runs.run_id
    where runs.status = 'published'
    group by periods.period_start
) as latest on performance.period_start = latest.period_start and performance.run_id = latest.run_id
inner join {reporting}.releases as releases on performance.release_id = releases.release_id
