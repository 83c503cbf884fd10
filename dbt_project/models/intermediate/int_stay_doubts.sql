{{ config(materialized='ephemeral') }}

with second_stays as (
    select distinct links.patient_id
    from {{ ref('stg_stay_links') }} as links
    where links.overtaken_at is not null and links.stay_number is not null
),

{#
    Whether a row that was set aside may speak of the last day. One that lies a little ahead is a
    plan, and one that lies far ahead a slip.
#}
{% set may_be_recent %}
    (bad.started_at is null or bad.started_at not between stays.as_of + interval '1' second and stays.as_of + interval '30' day)
    and (bad.ended_at is null or bad.ended_at < bad.started_at or bad.ended_at > stays.as_of - interval '24' hour)
{% endset %}

unread_interventions as (
    select distinct stays.stay_number
    from {{ ref('stg_interventions') }} as bad
    inner join {{ ref('int_admissions') }} as stays on bad.patient_id = stays.patient_id and stays.ended_at is null
    left join {{ ref('stg_interventions') }} as good
        on
            bad.patient_id = good.patient_id and coalesce(bad.kind = good.kind, true)
            and bad._file_id < good._file_id and good.disposition != 'rejected'
    where
        bad.disposition = 'rejected' and good.patient_id is null
        and coalesce(bad.kind in ('invasive_ventilation', 'renal_replacement'), true)
        and coalesce(bad.stay_number = stays.stay_number, bad.started_at >= stays.admitted_at, true)
        and {{ may_be_recent }}
),

-- A dose, or a move, stops mattering once a later file has brought a good one.
{% for name, table, started_at, ended_at, matters in [
    ('doses', 'medications', 'given_at', 'given_at', "treatment = 'cardiovascular_support'"),
    ('moves', 'ward_stays', 'started_at', 'ended_at', 'true'),
] %}
    unread_{{ name }} as (
        select distinct stays.stay_number
        from (
            select
                admission_id,
                _file_id,
                disposition,
                {{ matters }} as matters,
                {{ started_at }} as started_at,
                {{ ended_at }} as ended_at,
                max(case when disposition != 'rejected' then _file_id end) over (partition by admission_id)
                    as last_good_file_id
            from {{ ref('stg_' ~ table) }}
            where admission_id in (
                select present.admission_id from {{ ref('int_admissions') }} as present
                where present.ended_at is null
            )
        ) as bad
        inner join {{ ref('int_admissions') }} as stays on bad.admission_id = stays.admission_id
        where
            bad.disposition = 'rejected' and bad.matters
            and bad._file_id >= coalesce(bad.last_good_file_id, 0) and {{ may_be_recent }}
    ),
{% endfor %}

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
        case when unread_interventions.stay_number is not null then 'an entry that may be ventilation or dialysis could not be read' end,
        case when unread_doses.stay_number is not null then 'a dose of a vasopressor could not be read' end,
        case when unread_moves.stay_number is not null then 'a ward move could not be read' end
    ), '') as stay_doubts
from {{ ref('int_admissions') }} as admissions
left join second_stays on admissions.patient_id = second_stays.patient_id
left join unknown_levels on admissions.stay_number = unknown_levels.stay_number
left join unread_interventions on admissions.stay_number = unread_interventions.stay_number
left join unread_doses on admissions.stay_number = unread_doses.stay_number
left join unread_moves on admissions.stay_number = unread_moves.stay_number
where admissions.ended_at is null
