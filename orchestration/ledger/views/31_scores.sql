{% set history = "shadow_history" if of_shadows is defined else "{reporting}.score_history" %}
select
    history.admission_id,
    history.patient_id,
    history.model,
    history.kind,
    history.prediction_time,
    history.revision,
    history.run_id,
    history.published_at,
    history.release_id,
    case when marks.reason is null then history.status else 'withheld' end as status,
    coalesce(marks.reason, history.reason) as reason,
    case when marks.reason is null then history.risk end as risk,
    case when marks.reason is null then history.linear_predictor end as linear_predictor,
    case when marks.reason is null then history.points end as points,
    case when marks.reason is null then history.band end as band,
    case when marks.reason is null then history.assumptions end as assumptions,
    history.is_live,
    history.score_id,
    history.revision_id,
    history.replaces_id,
    history.admission_key,
    history.prediction_time_local,
    history.prediction_date
from {{ history }} as history
left join {reporting}.discredited_scores as marks
    on history.admission_id = marks.admission_id and history.revision_id = marks.revision_id
where
    history.status != 'withdrawn'
    and not exists (
        select 1 from {{ history }} as later
        where later.admission_id = history.admission_id and later.replaces_id = history.revision_id
    )
