select
    revisions.admission_id,
    revisions.model,
    revisions.kind,
    revisions.prediction_time,
    revisions.revision,
    revisions.run_id,
    terms.term,
    terms.value,
    terms.contribution,
    revisions.score_id,
    revisions.revision_id
from {ledger}.score_revisions as revisions
{{ join_published("revisions") }}
{{ join_terms("revisions") }}
where revisions.shadow_of is null
