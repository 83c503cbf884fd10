select
    history.admission_id,
    history.model,
    history.kind,
    history.prediction_time,
    history.revision,
    history.run_id,
    terms.term,
    terms.value,
    terms.contribution,
    history.score_id,
    history.revision_id
from {ledger}.score_terms as terms
inner join {reporting}.score_history as history on terms.revision_id = history.revision_id
