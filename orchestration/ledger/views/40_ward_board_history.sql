select
    runs.as_of,
    board.*,
    coalesce(board.carm_nb_risk, board.carm_n_risk) as admission_risk,
    case
        when board.carm_nb_risk is not null then 'carm_nb'
        when board.carm_n_risk is not null then 'carm_n'
    end as admission_risk_model,
    {{ local("runs.as_of") }} as as_of_local,
    cast({{ local("runs.as_of") }} as date) as as_of_date,
    {{ local("board.admitted_at") }} as admitted_at_local,
    {{ local("board.expected_discharge_at") }} as expected_discharge_at_local,
    {{ local("board.vitals_at") }} as vitals_at_local,
    settings.is_synthetic,
    coalesce(board.ward, '(no ward)') as ward_name,
    md5(coalesce(board.ward, '')) as ward_key,
    md5(board.admission_id) as admission_key,
    cast(board.run_id as bigint) * 1000000 + board.sort_order as board_key,
    date_part('epoch', runs.as_of - board.news2_shown_at) / 3600 as news2_age_hours
from (
    select * from {ledger}.board_rows
    where run_id not in (select takedowns.run_id from {reporting}.takedowns as takedowns)
    union all
    select * from {ledger}.restated_board_rows
    where restated_run_id in (select takedowns.run_id from {reporting}.takedowns as takedowns)
) as board
inner join {ledger}.run_ends as runs on board.run_id = runs.run_id
inner join {ledger}.run_settings as settings on board.run_id = settings.run_id
where runs.status = 'published'
