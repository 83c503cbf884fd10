select
    board.*,
    date_part('epoch', timezone('UTC', current_timestamp) - board.as_of) / 3600 as age_hours
from {reporting}.ward_board_history as board
where board.run_id = {{ shown_run() }}
