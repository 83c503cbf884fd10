with boards as (
    select
        board.run_id,
        board.admission_id,
        board.patient_id,
        board.display_id,
        board.hospital,
        board.ward,
        board.priority,
        board.news2_shown_text,
        board.vitals_age_hours,
        board.doubts,
        runs.as_of,
        outcomes.ended_at as died_at,
        board.priority = 'low' or (board.priority = 'partly_scored' and board.dynamic_48h_band = 'low') as is_low,
        first_value(board.priority) over (partition by board.admission_id order by board.run_id desc) as last_priority
    from {reporting}.admission_outcomes as outcomes
    -- As each run computed it, which a later takedown does not undo.
    inner join {ledger}.board_patients as board on outcomes.admission_id = board.admission_id
    {{ join_published("board") }}
    where outcomes.outcome = 'died' and outcomes.ended_at <= runs.as_of + interval '48' hour
),

low as (
    select *, row_number() over (partition by admission_id order by run_id desc) as recency
    from boards
    where is_low
)

select
    low.admission_id,
    low.patient_id,
    low.display_id,
    low.hospital,
    low.ward,
    low.died_at,
    {{ local("low.died_at") }} as died_at_local,
    low.run_id,
    low.as_of,
    {{ local("low.as_of") }} as as_of_local,
    date_part('epoch', low.died_at - low.as_of) / 3600 as hours_to_death,
    low.priority,
    risks.risk as dynamic_48h_risk,
    risks.release_id as dynamic_48h_release_id,
    low.news2_shown_text,
    low.vitals_age_hours,
    low.doubts,
    low.last_priority,
    md5(low.admission_id) as admission_key
from low
inner join {ledger}.run_settings as settings on low.run_id = settings.run_id
left join {ledger}.board_scores as risks
    on low.run_id = risks.run_id and low.admission_id = risks.admission_id and risks.model = 'dynamic_48h'
where low.recency = 1
