select
    assessment_id,
    kind,
    model,
    release_id,
    made_at,
    made_by,
    as_of,
    options,
    development_start,
    development_end,
    held_out_hospital,
    active_release_id,
    passed,
    refusals,
    report_file
from {ledger}.assessments
