select
    outcomes.admission_id,
    outcomes.ended_at,
    outcomes.outcome,
    case when outcomes.outcome is not null then coalesce(outcomes.spell_ended_at, outcomes.ended_at) end
        as spell_ended_at
from {ledger}.admission_outcomes as outcomes
{{ join_published("outcomes") }}
where
    outcomes.outcome is distinct from 'withdrawn'
    -- Unlike a window function, this lets a join to a few admissions use the index.
    and not exists (
        select 1 from {ledger}.admission_outcomes as later
        {{ join_published("later", "ends") }}
        where later.admission_id = outcomes.admission_id and later.run_id > outcomes.run_id
    )
