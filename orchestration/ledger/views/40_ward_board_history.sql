select
    runs.as_of,
    board.*
from {ledger}.board_rows as board
inner join {ledger}.run_ends as runs on board.run_id = runs.run_id
where runs.status = 'published'
