select
    admission_id,
    ended_at,
    outcome,
    case when outcome is not null then coalesce(spell_ended_at, ended_at) end as spell_ended_at
from (
    select
        outcomes.*,
        row_number() over (
            partition by outcomes.admission_id order by outcomes.run_id desc
        ) as recency
    from {ledger}.admission_outcomes as outcomes
    inner join {ledger}.run_ends as runs on outcomes.run_id = runs.run_id
    where runs.status = 'published'
) as versions
where recency = 1 and outcome is distinct from 'withdrawn'
