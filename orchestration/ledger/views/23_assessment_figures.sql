select
    figures.assessment_id,
    assessments.model,
    assessments.release_id,
    figures.sample,
    figures.subgroup_kind,
    figures.subgroup,
    figures.comparator,
    figures.measure,
    figures.value,
    figures.low,
    figures.high,
    figures.admissions,
    figures.deaths
from {ledger}.assessment_figures as figures
inner join {ledger}.assessments as assessments on figures.assessment_id = assessments.assessment_id
