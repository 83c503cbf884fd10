select
    md5(details.admission_id) as admission_key,
    details.admission_id,
    details.patient_id,
    details.display_id,
    details.hospital,
    details.age,
    details.sex,
    details.admitted_at,
    {{ local("details.admitted_at", "details.timezone") }} as admitted_at_local,
    outcomes.ended_at,
    {{ local("outcomes.ended_at", "details.timezone") }} as ended_at_local,
    outcomes.outcome,
    outcomes.admission_id is null as is_withdrawn
from (
    select
        versions.*,
        settings.timezone,
        row_number() over (
            partition by versions.admission_id order by versions.run_id desc
        ) as recency
    from {ledger}.admission_details as versions
    {{ join_published("versions") }}
    inner join {ledger}.run_settings as settings on versions.run_id = settings.run_id
) as details
left join {reporting}.admission_outcomes as outcomes on details.admission_id = outcomes.admission_id
where details.recency = 1
