{{ config(materialized='ephemeral') }}

with second_stays as (
    select distinct links.patient_id
    from {{ ref('stg_stay_links') }} as links
    where links.overtaken_at is not null and links.stay_number is not null
),

unread_treatments as (
    select distinct bad.stay_number
    from {{ ref('stg_interventions') }} as bad
    left join {{ ref('stg_interventions') }} as good
        on
            bad.patient_id = good.patient_id and bad.kind = good.kind
            and bad._file_id < good._file_id and good.disposition != 'rejected'
    where
        bad.disposition = 'rejected' and bad.reason != 'future_time' and good.kind is null
        and bad.kind in ('invasive_ventilation', 'renal_replacement')
),

unknown_levels as (
    select distinct stays.stay_number
    from {{ ref('int_ward_stays') }} as stays
    inner join {{ ref('int_as_of') }} as clock on stays.started_at <= clock.as_of and clock.as_of < stays.ended_at
    where stays.level_of_care is null
)

select
    admissions.stay_number,
    nullif(concat_ws(
        '; ',
        case when admissions.quiet_since is not null then {{ joined([
            "'no entry of any kind for '",
            'cast(floor(' ~ seconds_between('admissions.quiet_since', 'admissions.as_of') ~ ' / 86400) as integer)',
            "' days, so may have left'",
        ]) }} end,
        case when second_stays.patient_id is not null then 'has two open admissions' end,
        case when admissions.has_unreadable_death then 'a time of death could not be read' end,
        case when unknown_levels.stay_number is not null then 'level of care not known' end,
        case when unread_treatments.stay_number is not null then 'a ventilation or dialysis entry could not be read' end
    ), '') as stay_doubts
from {{ ref('int_admissions') }} as admissions
left join second_stays on admissions.patient_id = second_stays.patient_id
left join unknown_levels on admissions.stay_number = unknown_levels.stay_number
left join unread_treatments on admissions.stay_number = unread_treatments.stay_number
where admissions.ended_at is null
