select
    performance.*,
    performance.subgroup_kind = 'Everyone' as is_everyone,
    releases.is_active,
    md5(concat_ws(
        '/', performance.release_id, performance.period_start,
        performance.subgroup_kind, performance.subgroup
    )) as performance_key
from {ledger}.{{ "shadow_" if of_shadows is defined }}performance_rows as performance
{{ join_latest_months("performance", "monitored_periods") }}
inner join {reporting}.releases as releases on performance.release_id = releases.release_id
