select
    scores.*,
    outcomes.ended_at,
    outcomes.outcome,
    case
        when outcomes.admission_id is null or outcomes.ended_at < scores.prediction_time then null
        -- An early death is known sooner than survival, so neither shows until the horizon passes.
        when
            scores.kind in ('landmark', 'current')
            and shown.as_of < scores.prediction_time + interval '48' hour
            then null
        when
            scores.kind in ('landmark', 'current')
            and coalesce(outcomes.spell_ended_at > scores.prediction_time + interval '48' hour, true)
            then 0
        when outcomes.outcome = 'died' then 1
        when outcomes.outcome in ('alive', 'ecmo_transfer') then 0
    end as died,
    outcomes.spell_ended_at
from {reporting}.scores as scores
inner join {reporting}.runs as shown on shown.is_shown
left join {reporting}.admission_outcomes as outcomes on scores.admission_id = outcomes.admission_id
