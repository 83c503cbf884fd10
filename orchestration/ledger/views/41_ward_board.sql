select
    board.*,
    (
        select shown.age_hours from {reporting}.runs as shown
        where shown.is_shown
    ) as age_hours
from {reporting}.ward_board_history as board
where board.run_id = (
    select shown.run_id from {reporting}.runs as shown
    where shown.is_shown
)
