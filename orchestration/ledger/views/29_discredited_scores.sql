select
    admission_id,
    revision_id,
    max(reason) as reason
from (
    select
        revisions.admission_id,
        revisions.revision_id,
        'made from a load that has been withdrawn' as reason
    from {ledger}.withdrawn_scores as marks
    inner join {ledger}.score_revisions as revisions
        on marks.admission_id = revisions.admission_id and marks.scoring_run_id = revisions.run_id
    where revisions.status in ('scored', 'rank_only')

    union all

    select
        marks.admission_id,
        marks.revision_id,
        'found later: ' || marks.cause as reason
    from {ledger}.faulty_scores as marks
    {{ join_published("marks") }}
    where marks.revision_id not in (select cleared.revision_id from {ledger}.cleared_scores as cleared)
) as causes
group by admission_id, revision_id
