select
    revisions.admission_id,
    revisions.patient_id,
    revisions.model,
    revisions.kind,
    revisions.prediction_time,
    revisions.revision,
    revisions.run_id,
    runs.finished_at as published_at,
    revisions.release_id,
    revisions.status,
    revisions.reason,
    revisions.risk,
    revisions.linear_predictor,
    revisions.points,
    revisions.band,
    revisions.assumptions,
    revisions.is_live,
    revisions.score_id,
    revisions.revision_id,
    revisions.replaces_id,
    md5(revisions.admission_id) as admission_key,
    {{ local("revisions.prediction_time") }} as prediction_time_local,
    cast({{ local("revisions.prediction_time") }} as date) as prediction_date
from {ledger}.score_revisions as revisions
{{ join_published("revisions") }}
left join {ledger}.run_settings as settings on revisions.run_id = settings.run_id
where revisions.shadow_of is {{ "not" if of_shadows is defined }} null
