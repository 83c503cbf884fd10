{# The history's own SQL, so that the run is chosen before any scores are pivoted. #}
{% set only_shown = true %}
select
    board.*,
    date_part('epoch', timezone('UTC', current_timestamp) - board.as_of) / 3600 as age_hours
from (
{% include "views/40_ward_board_history.sql" %}

) as board
where board.run_id = {{ shown_run() }}
