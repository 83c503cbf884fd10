select history.*
from {reporting}.score_history as history
where
    history.status != 'withdrawn'
    and not exists (
        select 1 from {reporting}.score_history as later
        where later.admission_id = history.admission_id and later.replaces_id = history.revision_id
    )
